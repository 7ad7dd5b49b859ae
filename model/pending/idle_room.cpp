#include "model/pending/idle_room.hpp"

#include <algorithm>

#include "model/edit/marked_job.hpp"
#include "model/room/free_resources.hpp"
#include "model/slurm/shape.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// For each partition, its nodes that run nothing and are kept for nothing.
std::vector<std::vector<NodeIndex>> idle_nodes(const Snapshot& snapshot, const Table& table) {
  const Cluster& cluster = table.site->cluster;
  NodeSet reserved(cluster.nodes.size());
  for (const Reservation& reservation : *snapshot.reservations) {
    for (const Reservation::Part& part : reservation.parts) reserved.insert(part.node);
  }
  const auto is_idle = [&](NodeIndex node) {
    const NodeState& state = (*snapshot.nodes)[node];
    return state.allocated.cpus == 0 && state.condition != NodeCondition::unavailable &&
           !reserved.contains(node) && bookings_on(table.load->room, node).empty();
  };
  std::vector<std::vector<NodeIndex>> idle(cluster.partitions.size());
  for (PartitionIndex index = 0; index < idle.size(); ++index) {
    if (cluster.partitions[index].state != PartitionState::up) continue;
    for (const NodeKind& kind : table.site->partitions[index].kinds) {
      const auto node = std::ranges::find_if(kind.nodes, is_idle);
      if (node != kind.nodes.end()) idle[index].push_back(*node);
    }
  }
  return idle;
}

}  // namespace

std::optional<std::pair<JobId, NodeIndex>> room_left_idle(const Snapshot& snapshot,
                                                          const Table& table) {
  const Cluster& cluster = table.site->cluster;
  const auto idle = idle_nodes(snapshot, table);
  if (std::ranges::all_of(idle, &std::vector<NodeIndex>::empty)) return {};
  for (const Job& job : snapshot.queue->jobs) {
    if (!lacks_room(job) || !(our_pin(job) || is_away(job))) continue;
    const Request& request = job.detail->request;
    const Mark& mark = job.detail->mark;
    for (const std::string& name : mark.was.empty() ? mark.from : mark.was) {
      const auto index = cluster.find_partition(name);
      if (!index || (!our_pin(job) && contains(request.partitions, name))) continue;
      for (const NodeIndex at : idle[*index]) {
        const Node& node = cluster.nodes[at];
        if (our_pin(job) != node.name && !contains(request.exclude, node.name) &&
            has_features(node.features, request.constraint) &&
            node.capacity.covers(queued_need_on(cluster, node, request))) {
          return std::pair(job.id, at);
        }
      }
    }
  }
  return {};
}

}  // namespace sjp
