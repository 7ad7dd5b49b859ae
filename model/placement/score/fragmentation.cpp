// Fragmentation gradient: the growth in free CPUs that the site's shapes cannot use. To a shape
// that no longer fits a node, all of that node's free CPUs are a fragment.
#include "model/placement/score/score.hpp"

namespace sjp {

SJP_VECTORISED void score_fragmentation(const Scoring& scoring, const FreeColumns& columns,
                                        std::span<double> losses) {
  const double need_cpus = scoring.need.cpus;
  const auto need_mb = static_cast<double>(scoring.need.mem_mb);
  for (const ShapeDemand& demand : scoring.load.shapes) {
    const double weight = demand.weight;
    const double shape_cpus = demand.shape.cpus;
    const auto shape_mb = static_cast<double>(demand.shape.mem_mb);
    const auto fragment = [=](double cpus, double mem_mb) {
      return std::min(cpus - shape_cpus, mem_mb - shape_mb) < 0 ? cpus : 0.0;
    };
    for (std::size_t row = 0; row < losses.size(); ++row) {
      const double cpus = columns.cpus[row];
      const double mem_mb = columns.mem_mb[row];
      losses[row] +=
          weight * (fragment(cpus - need_cpus, mem_mb - need_mb) - fragment(cpus, mem_mb));
    }
  }
}

}  // namespace sjp
