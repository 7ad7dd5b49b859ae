// Snug: the CPUs that the job strands by taking their memory. Between nodes alike in that, the
// fullest, so that wide gaps stay whole.
#include "model/placement/score/score.hpp"

namespace sjp {

SJP_VECTORISED void score_snug(const Scoring& scoring, const FreeColumns& columns,
                               std::span<double> losses) {
  constexpr double loss_per_cpu_left = 0.01;
  const double need_cpus = scoring.need.cpus;
  const auto need_mb = static_cast<double>(scoring.need.mem_mb);
  const double cpus_per_mb = 1 / scoring.policy.demand_median;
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
