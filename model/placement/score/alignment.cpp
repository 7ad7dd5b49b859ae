// Tetris's alignment: the dot product of the job and the free space, each as a share of the node.
// More is better, so it is negated, and scaled by the node's CPUs to be on the scale of a loss.
#include "model/placement/score/score.hpp"

namespace sjp {

SJP_VECTORISED void score_alignment(const Scoring& scoring, const FreeColumns& columns,
                                    std::span<double> losses) {
  const double all_cpus = columns.capacity.cpus;
  const auto all_mb = static_cast<double>(std::max<std::int64_t>(columns.capacity.mem_mb, 1));
  const double per_cpu = scoring.need.cpus / all_cpus;
  const double per_mb = static_cast<double>(scoring.need.mem_mb) / all_mb / all_mb * all_cpus;
  for (std::size_t row = 0; row < losses.size(); ++row) {
    losses[row] -= per_cpu * columns.cpus[row] + per_mb * columns.mem_mb[row];
  }
}

}  // namespace sjp
