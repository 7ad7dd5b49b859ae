// Rule `evacuation`: nothing of ours stays where it could be deleted.
#pragma once

#include "model/edit/job_change.hpp"

namespace sjp {

/// Takes the job off those of these partitions and nodes where we put it.
[[nodiscard]] std::optional<JobChange> evacuation_of(const Job& job, const Names& closed, Time now);

/// `sjpctl evacuate`: takes the jobs that we put there off these partitions and nodes.
[[nodiscard]] std::vector<JobChange> evacuate(const Queue& queue, const Names& places, Time now);

}  // namespace sjp
