// The changes that bring the queue into line with its plan.
#pragma once

#include "model/pending/gather/planned_table.hpp"
#include "model/edit/job_change.hpp"
#include "model/edit/manual_edits.hpp"

namespace sjp {

/// Rules `plan-starts` and `unmanaged-jobs`: what the table's queue plan asks for, if it has one.
[[nodiscard]] ChangeSet steer(const PlannedTable& table, const ManualEdits& manual_edits,
                              std::size_t max_changes, Time now);

}  // namespace sjp
