// Snug: the CPUs that the job strands by taking their memory. Between nodes alike in that, the
// fullest, so that wide gaps stay whole.
#include "model/placement/score/score.hpp"

namespace sjp {

SJP_VECTORISED void score_snug(const Scoring& scoring, const Spots& spots,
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
  for (std::size_t spot = 0; spot < losses.size(); ++spot) {
    const double left_cpus = spots.cpus[spot] - need_cpus;
    losses[spot] += stranded(left_cpus, spots.mem_mb[spot] - need_mb) -
                    stranded(spots.cpus[spot], spots.mem_mb[spot]) + loss_per_cpu_left * left_cpus;
  }
}

}  // namespace sjp
