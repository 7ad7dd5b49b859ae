// When a pin goes.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/placement/scored_table.hpp"

namespace sjp {

/// Rules `pin-expiry`, `wait-pins` and `settling`: pins that have not started, or whose job was
/// requeued or is capped.
[[nodiscard]] ChangeSet release_pins(const Snapshot& snapshot, const Table& table, Time now);

}  // namespace sjp
