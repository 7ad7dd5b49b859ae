#include "model/pending/way_home.hpp"

#include <algorithm>

#include "model/edit/job_edit.hpp"
#include "model/pending/evacuation.hpp"
#include "model/room/free_resources.hpp"
#include "model/slurm/shape.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// From when a job that lacks a partition of its own gets it back.
Time due_home_at(const Job& job, const Site& site, bool is_rechecked) {
  const Mark& mark = job.detail->mark;
  // The hook cannot see all that narrows a job's nodes.
  if (job.detail->request.shapes_node || job.reason == Reason::other ||
      job.reason == Reason::throttle || job.reason == Reason::licenses ||
      job.reason == Reason::node_unavailable || job.reason == Reason::bad_constraints) {
    return 0;
  }
  if (mark.lacks_room && is_rechecked && site.why_not_to_wait.empty()) return never;
  return mark.changed_at.value_or(job.detail->submit_at) + site.settings.pin.release_after_s;
}

}  // namespace

ChangeSet send_home(const Snapshot& snapshot, const Table& table, bool is_rechecked, Time now) {
  const Site& site = *table.site;
  Names closed;
  for (const Partition& partition : site.cluster.partitions) {
    if (!is_in_service(partition, table.load->room)) closed.push_back(partition.name);
  }
  ChangeSet wanted;
  for (const Job& job : snapshot.queue->jobs.waiting()) {
    if (closed.empty() && job.detail->mark.was.empty()) continue;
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

}  // namespace sjp
