// The sizes of a site's nodes and partitions.
#pragma once

#include <algorithm>

#include "model/slurm/cluster.hpp"

namespace sjp {

/// Those of the nodes that agree in `trait`, in order of their first.
template <class Nodes, class Trait>
[[nodiscard]] std::vector<std::vector<NodeIndex>> kinds_among(const Nodes& nodes, Trait trait) {
  std::vector<std::vector<NodeIndex>> kinds;
  std::vector<decltype(trait(NodeIndex{}))> traits;
  for (const NodeIndex node : nodes) {
    auto own = trait(node);
    const auto at = static_cast<std::size_t>(std::ranges::find(traits, own) - traits.begin());
    if (at == traits.size()) {
      traits.push_back(std::move(own));
      kinds.emplace_back();
    }
    kinds[at].push_back(node);
  }
  return kinds;
}

[[nodiscard]] inline Tres capacity_of(const Cluster& cluster, const Partition& partition) {
  Tres capacity;
  for (const NodeIndex node : partition.nodes) capacity += cluster.nodes[node].capacity;
  return capacity;
}

}  // namespace sjp
