#include "model/pending/way_home.hpp"

#include <algorithm>

#include "model/edit/job_edit.hpp"
#include "model/pending/job_move.hpp"
#include "model/room/free_resources.hpp"
#include "model/slurm/shape.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Slurm kills a pending job when any partition that it lists is deleted. Those that it would have
/// had anyway stay.
void leave(JobEdit& edit, const Names& closed) {
  const Mark& mark = edit.mark;
  const auto is_closed = [&](const std::string& name) { return contains(closed, name); };
  if (std::ranges::none_of(edit.fields.partitions, is_closed)) return;
  edit.add_home();
  Names open = edit.fields.partitions;
  std::erase_if(open, [&](const std::string& name) {
    return is_closed(name) && !contains(mark.was.empty() ? mark.asked : mark.was, name);
  });
  if (!open.empty()) edit.set_partitions(std::move(open));
}

std::optional<JobChange> evacuation_of(const Job& job, const Names& closed, Time now) {
  const auto is_closed = [&](std::string_view name) { return contains(closed, name); };
  const auto pin = our_pin(job);
  const bool is_there = std::ranges::any_of(job.detail->request.partitions, is_closed);
  if (job.state != JobState::pending || !(is_there || (pin && is_closed(*pin)))) return {};
  const bool is_ours = is_as_we_left_it(job);
  if (!is_ours && !pin) return {};
  JobEdit edit(job);
  if (pin) edit.release_pin();
  if (is_ours) leave(edit, closed);
  if (!pin && same_set(edit.fields.partitions, job.detail->request.partitions)) return {};
  return edit.finish(job.id, pin ? ChangeKind::release : ChangeKind::undo,
                     "evacuated to " + join(edit.fields.partitions), now);
}

/// From when a job that lacks a partition of its own gets it back.
Time due_home_at(const Job& job, const Site& site, bool is_rechecked) {
  const Mark& mark = job.detail->mark;
  if (job.reason == Reason::other || job.reason == Reason::throttle ||
      job.reason == Reason::licenses || job.reason == Reason::node_unavailable ||
      job.reason == Reason::bad_constraints) {
    return 0;
  }
  if (mark.lacks_room && is_rechecked && site.why_not_to_wait.empty()) return never;
  return mark.changed_at.value_or(job.detail->submit_at) + site.settings.pin.release_after_s;
}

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

ChangeSet send_home(const Snapshot& snapshot, const Table& table, bool is_rechecked, Time now) {
  const Site& site = *table.site;
  Names closed;
  for (const Partition& partition : site.cluster.partitions) {
    if (!is_in_service(partition, table.load->room)) closed.push_back(partition.name);
  }
  ChangeSet wanted;
  for (const Job& job : snapshot.queue->jobs) {
    if (job.state != JobState::pending || (closed.empty() && job.detail->mark.was.empty()))
      continue;
    if (auto change = closed.empty() ? std::nullopt : evacuation_of(job, closed, now)) {
      change->why += ", since a partition is out of service";
      wanted.changes.push_back(*std::move(change));
      continue;
    }
    if (!job.detail->mark.pin.empty() || !is_away(job)) continue;
    if (const Time due_at = due_home_at(job, site, is_rechecked); due_at > now) {
      wanted.look_again_at = std::min(wanted.look_again_at, due_at);
      continue;
    }
    JobEdit edit(job);
    edit.add_home();
    wanted.changes.push_back(edit.finish(
        job.id, ChangeKind::undo, "back in " + join(edit.mark.was) + ": it has not started", now));
  }
  return wanted;
}

std::vector<JobChange> evacuate(const Queue& queue, const Names& places, Time now) {
  std::vector<JobChange> changes;
  for (const Job& job : queue.jobs) {
    if (auto change = evacuation_of(job, places, now)) changes.push_back(*std::move(change));
  }
  return changes;
}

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
