#include "model/placement/node_ranks.hpp"

#include <algorithm>

namespace sjp {

NodeRanks::NodeRanks(const Site& site, const Room& room, const Eligibility& eligible,
                     const JobSpan& span)
    : cluster_(site.cluster), uses_gpus_(eligible.size.gpus > 0) {
  if (!site.ranks_nodes) return;
  for (const EligiblePartition& option : eligible.options) {
    const std::vector<NodeKind>& kinds = site.partitions[option.partition].kinds;
    const auto fits = [&](std::size_t kind) {
      const std::optional<Tres>& need = option.needs[kind];
      return need && std::ranges::any_of(kinds[kind].nodes, [&](NodeIndex node) {
               return room.cpus[node] >= need->cpus && eligible.admits(node) &&
                      has_room(room, node, *need, span);
             });
    };
    std::optional<Rank> best;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      if (kinds[kind].scored && (!best || rank_of(kinds[kind]) < *best) && fits(kind))
        best = rank_of(kinds[kind]);
    }
    if (!best) continue;
    best_.emplace_back(&cluster_.partitions[option.partition], *best);
    for (std::size_t kind = 0; kind < kinds.size() && !best->second; ++kind)
      needs_a_pin_ |= rank_of(kinds[kind]) == Rank(best->first, true) && fits(kind);
  }
}

NodeRanks::Rank NodeRanks::rank_of(const NodeKind& kind) const {
  const Node& node = cluster_.nodes[kind.example];
  return {node.weight, node.capacity.gpus > 0 && !uses_gpus_};
}

bool NodeRanks::spares(const NodeKind& kind) const {
  return std::ranges::any_of(best_, [&](const auto& best) {
    return best.second < rank_of(kind) &&
           std::ranges::binary_search(best.first->nodes, kind.example);
  });
}

}  // namespace sjp
