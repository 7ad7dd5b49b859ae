// The table, less the room that the queue plan keeps. Building it never makes a plan: it goes by
// the last one, however old, until `with_plan` is given the next.
#pragma once

#include "model/placement/scored_table.hpp"

namespace sjp {

struct QueuePlan;

/// Rule `gathering-stops`: a gathered job depends on the daemon to move it, so gathering follows
/// whether it can.
enum class Steering : std::uint8_t {
  off,
  /// Only the daemon gathers, so that no job is gathered unless its pins work.
  untried,
  works,
};

/// The hook gets the `Table` alone.
struct PlannedTable : Table {
  Steering steering = Steering::off;
  /// The load before the plan took its share of the room. Null while steering is off.
  std::shared_ptr<const Load> unplanned;
  /// Null while steering is off, and until the first plan is there.
  std::shared_ptr<const QueuePlan> plan;

  [[nodiscard]] const Load& load_as_read() const { return unplanned ? *unplanned : *load; }
  [[nodiscard]] Table without_plan() const;
};

[[nodiscard]] PlannedTable build_table(const Snapshot& snapshot, const Settings& settings,
                                       const PlannedTable& previous, Steering steering);

/// Whether the table's plan is missing or out of date, so that no job may be moved by it. New nodes
/// count only if `queue_was_read` too, since a plan needs nodes and jobs that are of one moment.
[[nodiscard]] bool needs_new_plan(const Snapshot& snapshot, const PlannedTable& table,
                                  bool queue_was_read);

/// The plan may be of an earlier snapshot or site than the table.
[[nodiscard]] PlannedTable with_plan(const PlannedTable& table,
                                     std::shared_ptr<const QueuePlan> plan);

}  // namespace sjp
