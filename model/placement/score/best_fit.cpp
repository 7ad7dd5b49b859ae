// Best fit: the node that the job leaves fullest, with memory counted in CPUs' worth.
#include "model/placement/score/score.hpp"

namespace sjp {

SJP_VECTORISED void score_best_fit(const Scoring& scoring, const FreeColumns& columns,
                                   std::span<double> losses) {
  const double need_cpus = scoring.need.cpus;
  const auto need_mb = static_cast<double>(scoring.need.mem_mb);
  const double cpus_per_mb = need_mb > 0 ? 1 / scoring.policy.demand_median : 0;
  for (std::size_t row = 0; row < losses.size(); ++row) {
    const double left_mb = columns.mem_mb[row] - need_mb;
    losses[row] += (columns.cpus[row] - need_cpus + left_mb * cpus_per_mb) / 2;
  }
}

}  // namespace sjp
