// Rule `way-home`: a job gets back to where it would have been without us.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/room/table.hpp"

namespace sjp {

/// For jobs without our pin, which goes first. `is_rechecked`: the recheck is running, and will
/// move a job that lacks room to wherever it opens.
[[nodiscard]] ChangeSet send_home(const Snapshot& snapshot, const Table& table, bool is_rechecked,
                                  Time now);

}  // namespace sjp
