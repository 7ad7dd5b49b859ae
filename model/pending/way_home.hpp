// Rules `way-home` and `evacuation`: a job gets back to where it would have been without us.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/room/table.hpp"

namespace sjp {

/// For jobs without our pin, which goes first. `is_rechecked`: the recheck is running, and will
/// move a job that lacks room to wherever it opens.
[[nodiscard]] ChangeSet send_home(const Snapshot& snapshot, const Table& table, bool is_rechecked,
                                  Time now);

/// `sjpctl evacuate`: takes the jobs that we put there off these partitions and nodes.
[[nodiscard]] std::vector<JobChange> evacuate(const Queue& queue, const Names& places, Time now);

/// A job that we keep from an idle node which it could have had without us, and that node.
[[nodiscard]] std::optional<std::pair<JobId, NodeIndex>> room_left_idle(const Snapshot& snapshot,
                                                                        const Table& table);

}  // namespace sjp
