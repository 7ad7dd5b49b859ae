// A job that has waited too long gains every partition that could hold it.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/room/table.hpp"

namespace sjp {

/// Rule `starvation`, and the end of a wait pin under rule `wait-pins`.
[[nodiscard]] ChangeSet widen_starved(const Snapshot& snapshot, const Table& table, Time now);

}  // namespace sjp
