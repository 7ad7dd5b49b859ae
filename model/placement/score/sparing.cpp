// Sparing: the CPUs that the job strands by taking their memory, and a price on the gap that it
// breaks into. A gap is worth as much as the site's jobs need wide ones.
#include <cmath>

#include "model/placement/score/score.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {

SJP_VECTORISED void score_sparing(const Scoring& scoring, const FreeColumns& columns,
                                  std::span<double> losses) {
  // Wide jobs that are rare or absent now may well come while this one runs.
  constexpr double least_share = 0.1;
  const double loss_per_cpu_left = std::sqrt(std::max(scoring.load.wide_share, least_share));
  // An empty node strands nothing, or thin jobs would be drawn to one that has little memory.
  const double cpus_per_mb =
      1 / std::clamp(mb_per_cpu(columns.capacity), 1.0, scoring.policy.demand_median);
  const double need_cpus = scoring.need.cpus;
  const auto need_mb = static_cast<double>(scoring.need.mem_mb);
  const auto stranded = [=](double cpus, double mem_mb) {
    const double unfed = cpus - mem_mb * cpus_per_mb;
    return unfed > 0 ? unfed : 0;
  };
#pragma omp simd
  for (std::size_t row = 0; row < losses.size(); ++row) {
    const double left_cpus = columns.cpus[row] - need_cpus;
    losses[row] += stranded(left_cpus, columns.mem_mb[row] - need_mb) -
                   stranded(columns.cpus[row], columns.mem_mb[row]) + loss_per_cpu_left * left_cpus;
  }
}

}  // namespace sjp
