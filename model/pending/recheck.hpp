// Deciding afresh for the jobs that still wait.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/edit/manual_edits.hpp"
#include "model/placement/scored_table.hpp"

namespace sjp {

/// Rule `recheck`. `may_pin` is false until the guard has been seen to work (rule `guard`).
/// The changes come by falling priority, at most `max_changes` of them.
[[nodiscard]] ChangeSet recheck(const Snapshot& snapshot, const Table& table,
                                const ManualEdits& manual_edits, bool may_pin,
                                std::size_t max_changes, Time now);

}  // namespace sjp
