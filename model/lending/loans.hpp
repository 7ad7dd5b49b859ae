// Rule `flex`: moving jobs past a cap, to another QOS, while the machine stands idle.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/edit/manual_edits.hpp"
#include "model/lending/capped_jobs.hpp"

namespace sjp {

/// Rule `flex`: capped jobs that can start now go to the flex QOS, their users taking turns.
[[nodiscard]] ChangeSet move_to_flex(const Snapshot& snapshot, const Table& table,
                                     const ManualEdits& manual_edits, Time now);

/// Rule `flex`: those that are still pending go back; at once, if flex has been turned off.
[[nodiscard]] ChangeSet revert_flex(const Queue& queue, const LimitsSettings& limits, Time now);

}  // namespace sjp
