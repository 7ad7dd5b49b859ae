// GPUs as a third resource: the GPUs that a node can no longer feed with CPUs and memory. It is
// phi over GPU jobs, and is added to whichever rule is in use.
#include <array>

#include "model/placement/score/score.hpp"

namespace sjp {

void score_gpus(const Scoring& scoring, const FreeColumns& columns, std::span<double> losses) {
  if (columns.capacity.gpus == 0) return;
  constexpr std::array<double, 4> cpus_per_gpu = {1, 2, 4, 8};
  // A lost GPU must outweigh the few CPUs by which the other rules tell nodes apart.
  constexpr double cpus_worth = 16;
  const auto usable = [&](const Tres& free) {
    const double fed_cpus = std::min<double>(
        free.cpus, static_cast<double>(free.mem_mb) / scoring.policy.demand_median);
    double gpus = 0;
    for (const double cpus : cpus_per_gpu) gpus += std::min<double>(free.gpus, fed_cpus / cpus);
    return gpus / cpus_per_gpu.size();
  };
  for (std::size_t row = 0; row < losses.size(); ++row) {
    Tres free = columns.free(row);
    const double before = usable(free);
    losses[row] += cpus_worth * (before - usable(free -= scoring.need));
  }
}

}  // namespace sjp
