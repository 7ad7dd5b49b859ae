// Moving one job to the twin of its QOS, and back.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/room/queue_summary.hpp"

namespace sjp {

/// A job that we have changed is left alone for a while.
[[nodiscard]] Time may_borrow_at(const Job& job, const Settings& settings);

/// The job keeps only the partition whose room was checked. `task` is a position in `queued_tasks`.
[[nodiscard]] JobChange loan_of(const Job& job, std::size_t task, const Mark::QosMove& move,
                                const std::string& partition, bool is_owed, Time now);

/// Takes back the loans that have not started in time, and at once those of jobs that were requeued
/// or have lost the twin.
[[nodiscard]] ChangeSet end_loans(const Queue& queue, const LimitsSettings& limits, Time now);

}  // namespace sjp
