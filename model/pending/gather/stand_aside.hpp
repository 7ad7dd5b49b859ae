// Rule `stands-aside`: where gathering could do worse than Slurm.
#pragma once

#include "model/pending/gather/planned_table.hpp"
#include "model/pending/gather/planner.hpp"

namespace sjp {

/// Fills in `aside` and `most_jobs`, and lowers `good_until` where time alone may change them.
void weigh_risks(QueuePlan& plan, const QueuePlan* previous);

/// Why no job is being gathered though `gather.enabled` is set, or empty.
[[nodiscard]] std::string_view why_not_gathering(const PlannedTable& table);

}  // namespace sjp
