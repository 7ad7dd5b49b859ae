#include "model/pending/gather/planned_table.hpp"

#include "model/pending/gather/planner.hpp"
#include "model/pending/gather/stand_aside.hpp"
#include "model/room/queue_summary.hpp"

namespace sjp {
namespace {

/// The hook may have gathered any of them, and it forgets its own count once the queue is read.
std::int64_t jobs_newer_than(const QueuePlan& plan, const Queue& queue) {
  const std::vector<Job>& known = plan.snapshot.queue->jobs;
  if (known.empty()) return std::ssize(queue.jobs);
  return queue.jobs.end() - std::ranges::upper_bound(queue.jobs, known.back().id, {}, &Job::id);
}

Load planned_load(const PlannedTable& table) {
  const Site& site = *table.site;
  const QueuePlan* plan = table.plan.get();
  const Load& read = *table.unplanned;
  Load load{.room = read.room,
            .cap_use = read.cap_use,
            .shapes = read.shapes,
            .wide_share = read.wide_share};
  // The hook has no other use for releases, and reads them under the controller's locks.
  if (site.settings.pin.wait_for_room) load.releases = read.releases;
  // A plan names nodes by their positions, which mean nothing in another cluster.
  if (plan == nullptr || (plan->site != table.site && plan->site->cluster != site.cluster)) {
    return load;
  }
  keep_to(*plan, load.room);
  // While every waiting job is left to Slurm, a new one would most likely be released again.
  if (table.steering != Steering::works || !why_not_gathering(table).empty()) return load;
  const auto taken = std::ssize(plan->entries) + jobs_newer_than(*plan, *table.summary->queue);
  load.places_to_gather = static_cast<std::int32_t>(
      std::max<std::int64_t>(std::min(site.settings.gather.max_jobs, plan->most_jobs) - taken, 0));
  return load;
}

void set_load(PlannedTable& table, const PlannedTable& previous) {
  if (table.steering != Steering::off) {
    table.load = previous.load;
    if (table.unplanned != previous.unplanned || table.plan != previous.plan ||
        table.summary != previous.summary || table.steering != previous.steering) {
      Load load = planned_load(table);
      if (!table.load || *table.load != load) table.load = std::make_shared<Load>(std::move(load));
    }
  }
  const bool changed = table.site != previous.site || table.load != previous.load;
  table.version = previous.version + (changed ? 1 : 0);
}

}  // namespace

Table PlannedTable::without_plan() const {
  Table table = *this;
  if (unplanned) table.load = unplanned;
  return table;
}

PlannedTable build_table(const Snapshot& snapshot, const Settings& settings,
                         const PlannedTable& previous, Steering steering) {
  PlannedTable table{build_table(snapshot, settings, previous.without_plan())};
  if (settings.gather.enabled && steering != Steering::off) {
    table.steering = steering;
    table.unplanned = table.load;
    table.plan = previous.plan;
  }
  set_load(table, previous);
  return table;
}

bool needs_new_plan(const Snapshot& snapshot, const PlannedTable& table, bool queue_was_read) {
  if (table.steering == Steering::off) return false;
  const QueuePlan* plan = table.plan.get();
  if (plan == nullptr || plan->summary != table.summary) return true;
  return queue_was_read && (snapshot.nodes != plan->snapshot.nodes ||
                            snapshot.reservations != plan->snapshot.reservations ||
                            snapshot.queue_read_at >= plan->good_until ||
                            snapshot.queue_read_at < plan->snapshot.queue_read_at);
}

PlannedTable with_plan(const PlannedTable& table, std::shared_ptr<const QueuePlan> plan) {
  PlannedTable planned = table;
  if (table.steering != Steering::off) planned.plan = std::move(plan);
  set_load(planned, table);
  return planned;
}

}  // namespace sjp
