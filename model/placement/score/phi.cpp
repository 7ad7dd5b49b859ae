// Rule `usable-space`: the usable space that the node loses.
#include <algorithm>
#include <array>

#include "model/placement/score/score.hpp"

namespace sjp {

SJP_VECTORISED void score_phi(const Scoring& scoring, const FreeColumns& columns,
                              std::span<double> losses) {
  const double need_cpus = scoring.need.cpus;
  const auto need_mb = static_cast<double>(scoring.need.mem_mb);
  const DemandMix& demand = scoring.policy.demand;
  // As many points to a pass over the nodes as the registers hold. The spare ones weigh nothing.
  constexpr std::size_t points = 3;
  for (std::size_t first = 0; first < demand.size(); first += points) {
    std::array<double, points> cpus_per_mb{};
    std::array<double, points> weight{};
    for (std::size_t point = 0; point < std::min(points, demand.size() - first); ++point) {
      cpus_per_mb[point] = 1 / demand[first + point].mb_per_cpu;
      weight[point] = demand[first + point].weight;
    }
    for (std::size_t row = 0; row < losses.size(); ++row) {
      const double cpus = columns.cpus[row];
      const double mem_mb = columns.mem_mb[row];
      double loss = losses[row];
#pragma GCC unroll 3
      for (std::size_t point = 0; point < points; ++point) {
        const double before = std::min(cpus, mem_mb * cpus_per_mb[point]);
        const double after = std::min(cpus - need_cpus, (mem_mb - need_mb) * cpus_per_mb[point]);
        loss += weight[point] * (before - after);
      }
      losses[row] = loss;
    }
  }
}

}  // namespace sjp
