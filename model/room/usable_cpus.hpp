// Rule `usable-space`: how much of a node's free space jobs can use.
#pragma once

#include <algorithm>

#include "model/settings/settings.hpp"

namespace sjp {

/// Usable space, in CPUs.
[[nodiscard]] inline double phi(const DemandMix& demand, const Tres& free) {
  const double cpus = std::max(free.cpus, 0);
  const auto mem_mb = static_cast<double>(std::max<std::int64_t>(free.mem_mb, 0));
  double usable = 0;
  for (const DemandPoint& point : demand) {
    usable += point.weight * std::min(cpus, mem_mb / point.mb_per_cpu);
  }
  return usable;
}

/// Free CPUs that lack `mb_per_cpu` of free memory each, beyond those of the empty node.
[[nodiscard]] inline double stranded_cpus(const Tres& free, const Tres& capacity,
                                          double mb_per_cpu) {
  const auto short_of_memory = [mb_per_cpu](const Tres& space) {
    return std::max(0.0, space.cpus - static_cast<double>(space.mem_mb) / mb_per_cpu);
  };
  return std::max(0.0, short_of_memory(free) - short_of_memory(capacity));
}

}  // namespace sjp
