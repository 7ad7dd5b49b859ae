// Tetris's alignment: the dot product of the job and the free space, each as a share of the node.
// More is better, so it is negated, and scaled by the node's CPUs to be on the scale of a loss.
#include "model/placement/score/score.hpp"

namespace sjp {

SJP_VECTORISED void score_alignment(const Scoring& scoring, const Spots& spots,
                                    std::span<double> losses) {
  const double all_cpus = spots.capacity.cpus;
  const auto all_mb = static_cast<double>(std::max<std::int64_t>(spots.capacity.mem_mb, 1));
  const double per_cpu = scoring.need.cpus / all_cpus;
  const double per_mb = static_cast<double>(scoring.need.mem_mb) / all_mb / all_mb * all_cpus;
  for (std::size_t spot = 0; spot < losses.size(); ++spot) {
    losses[spot] -= per_cpu * spots.cpus[spot] + per_mb * spots.mem_mb[spot];
  }
}

}  // namespace sjp
