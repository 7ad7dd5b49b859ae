#include "model/placement/overflow.hpp"

namespace sjp {
namespace {

/// Of its CPUs and of its memory, over the nodes in service.
bool keeps_enough_free(const Cluster& cluster, const Room& room, const EligiblePartition& option,
                       const Tres& need) {
  Tres capacity;
  Tres free;
  for (const NodeIndex node : cluster.partitions[option.partition].nodes) {
    if (room.condition[node] == NodeCondition::unavailable) continue;
    capacity += as_counted(cluster, cluster.nodes[node].capacity);
    free += as_counted(cluster, most_of(room.free(node), {}));
  }
  free -= need;
  return free.cpus >= option.keep_free * capacity.cpus &&
         static_cast<double>(free.mem_mb) >=
             option.keep_free * static_cast<double>(capacity.mem_mb);
}

}  // namespace

std::optional<Choice> overflow_choice(const Table& table, const Room& room,
                                      const Eligibility& eligible, std::uint32_t priority,
                                      Time now) {
  if (eligible.overflow.empty() || !eligible.no_pin.empty() || eligible.moving_loses_age)
    return std::nullopt;
  const Cluster& cluster = table.site->cluster;
  Eligibility there = eligible;
  for (const EligiblePartition& option : eligible.overflow) {
    there.options = {option};
    const std::optional<NodePick> pick =
        pick_node(candidates_now(table, room, there, priority, now), {0}, nullptr);
    if (!pick || !shares_nodes(cluster.partitions[option.partition]) ||
        !keeps_enough_free(cluster, room, option, pick->need))
      continue;
    Choice choice{.has_room = true, .pick = pick, .pinned_in = {option.partition}};
    for (const EligiblePartition& own : eligible.options)
      choice.partitions.push_back(own.partition);
    return choice;
  }
  return std::nullopt;
}

}  // namespace sjp
