// Rule 1: the usable space that the node loses.
#include <algorithm>

#include "model/score/score.hpp"

namespace sjp {

SJP_VECTORISED void score_phi(const Scoring& scoring, const Spots& spots,
                              std::span<double> losses) {
  const double need_cpus = scoring.need.cpus;
  const auto need_mb = static_cast<double>(scoring.need.mem_mb);
  for (const DemandPoint point : scoring.policy.demand) {
    const double cpus_per_mb = 1 / point.mb_per_cpu;
    for (std::size_t spot = 0; spot < losses.size(); ++spot) {
      const double cpus = spots.cpus[spot];
      const double mem_mb = spots.mem_mb[spot];
      const double before = std::min(cpus, mem_mb * cpus_per_mb);
      const double after = std::min(cpus - need_cpus, (mem_mb - need_mb) * cpus_per_mb);
      losses[spot] += point.weight * (before - after);
    }
  }
}

}  // namespace sjp
