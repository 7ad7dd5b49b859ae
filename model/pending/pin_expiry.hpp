// When a pin goes.
#pragma once

#include "model/pending/gather/planned_table.hpp"
#include "model/edit/job_change.hpp"

namespace sjp {

/// Rules `pin-expiry`, `wait-pins` and `settling`: pins that have not started, or whose job was
/// requeued or is capped.
[[nodiscard]] ChangeSet release_pins(const Snapshot& snapshot, const PlannedTable& table, Time now);

}  // namespace sjp
