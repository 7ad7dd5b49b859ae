#include "model/placement/partitions_only.hpp"

#include <algorithm>

#include "model/slurm/shape.hpp"

namespace sjp {
namespace {

/// Takes the roomiest nodes first, which finds a way if there is one. Empty if there is none.
template <class FreeOn>
std::vector<NodeAllocation> spread_over(const Site& site, const Eligibility& eligible,
                                        PartitionIndex partition, const Needs& needs,
                                        FreeOn free_on) {
  const JobSize& size = *eligible.spread;
  const std::vector<NodeKind>& kinds = site.partitions[partition].kinds;
  std::vector<std::pair<std::int32_t, NodeIndex>> usable;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    if (!needs[kind]) continue;
    const NodeSize node_size =
        packed_size_of(site.cluster, site.cluster.nodes[kinds[kind].example]);
    std::int64_t ample_nodes = 0;
    const std::int32_t most_cpus = std::max(size.usable_cpus(node_size, node_size.capacity), 1);
    const std::int64_t enough_nodes =
        std::max<std::int64_t>(size.min_nodes, divided_up(size.cpus, most_cpus));
    for (const NodeIndex node : kinds[kind].nodes) {
      const std::int32_t cpus =
          eligible.admits(node) ? size.usable_cpus(node_size, free_on(node)) : 0;
      if (cpus > 0) usable.emplace_back(cpus, node);
      if (cpus >= most_cpus && ++ample_nodes == enough_nodes) break;
    }
  }
  std::ranges::make_heap(usable);
  Shortfall lacking(size);
  std::vector<NodeAllocation> shares;
  for (; !lacking.met() && !usable.empty(); usable.pop_back()) {
    std::ranges::pop_heap(usable);
    const auto [has_cpus, node] = usable.back();
    const std::int32_t cpus = lacking.wanted_of(has_cpus);
    if (cpus == 0) break;
    lacking.take(cpus);
    shares.push_back(
        {node, size.held(packed_size_of(site.cluster, site.cluster.nodes[node]), cpus)});
  }
  if (!lacking.met()) shares.clear();
  return shares;
}

}  // namespace

std::int32_t cpus_when_empty(const Site& site, const Eligibility& eligible,
                             PartitionIndex partition, const Needs& needs) {
  std::int32_t cpus = 0;
  const auto capacity = [&](NodeIndex node) -> const Tres& {
    return site.cluster.nodes[node].capacity;
  };
  for (const NodeAllocation& share : spread_over(site, eligible, partition, needs, capacity))
    cpus += share.held.cpus;
  return cpus;
}

Choice choose_partitions_only(const Site& site, const Room& room, const Eligibility& eligible,
                              const JobSpan& span, Explanation* explanation) {
  const auto free_on = [&](NodeIndex node) {
    return room.cpus[node] > 0 ? room_for(room, node, span) : Tres{};
  };
  Choice choice;
  for (const EligiblePartition& option : eligible.options) {
    std::vector<NodeAllocation> shares =
        spread_over(site, eligible, option.partition, option.needs, free_on);
    if (shares.empty() && std::ranges::count(eligible.home, option.partition) == 0) continue;
    choice.partitions.push_back(option.partition);
    if (choice.shares.empty()) choice.shares = std::move(shares);
  }
  choice.has_room = !choice.shares.empty();
  if (!choice.has_room && !site.settings.policy.always_place) return {};
  if (explanation != nullptr) {
    for (const PartitionIndex index : choice.partitions)
      explanation->partitions[index].chosen = true;
    explanation->steps.emplace_back(
        "It keeps its own partitions, gains those that have room for it, and Slurm picks the nodes "
        "(rule partitions-only).");
  }
  return choice;
}

}  // namespace sjp
