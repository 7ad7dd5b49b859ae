#include "model/pending/gather/planned_table.hpp"

#include "model/pending/gather/planner.hpp"

namespace sjp {
namespace {

/// A plan is made only from a read of the queue, when nodes and jobs are of one moment.
bool needs_new_plan(const Snapshot& snapshot, const Table& table, const Table& previous) {
  const QueuePlan* plan = previous.plan.get();
  if (plan == nullptr || table.summary != previous.summary) return true;
  return snapshot.queue_read_at != previous.queue_read_at &&
         (snapshot.nodes != plan->snapshot.nodes ||
          snapshot.reservations != plan->snapshot.reservations ||
          snapshot.queue_read_at >= plan->good_until ||
          snapshot.queue_read_at < plan->snapshot.queue_read_at);
}

void add_plan(Table& table, Load& load, const Snapshot& snapshot, const Table& previous,
              Steering steering) {
  table.unplanned = std::make_shared<Load>(load);
  // The hook has no other use for them, and reads them under the controller's locks.
  if (!table.site->settings.pin.wait_for_room) load.releases = {};
  if (needs_new_plan(snapshot, table, previous)) {
    const Table unplanned{.site = table.site, .load = table.unplanned, .summary = table.summary};
    table.plan = std::make_shared<QueuePlan>(plan_queue(snapshot, unplanned, previous.plan.get()));
  }
  keep_to(*table.plan, load.room);
  const auto taken = static_cast<std::int32_t>(table.plan->entries.size());
  // While every waiting job is left to Slurm, a new one would most likely be released again.
  if (steering != Steering::works || (taken > 0 && table.plan->steered.empty())) return;
  load.places_to_gather = std::max(table.site->settings.gather.max_jobs - taken, 0);
}

}  // namespace

Table build_table(const Snapshot& snapshot, const Settings& settings, const Table& previous,
                  Steering steering) {
  if (!settings.gather.enabled || steering == Steering::off)
    return build_table(snapshot, settings, previous);
  Table table = previous;
  Load load = begin_table(table, snapshot, settings);
  add_plan(table, load, snapshot, previous, steering);
  finish_table(table, std::move(load), previous);
  return table;
}

}  // namespace sjp
