// Which queued jobs may move, and the changes that move or release one.
#pragma once

#include "model/edit/job_edit.hpp"
#include "model/placement/select_partitions.hpp"

namespace sjp {

[[nodiscard]] bool waits_for_room(const Job& job);

/// Rules `take-over` and `people-win`, as far as the mark tells: we placed the job, or declined it
/// only for now.
[[nodiscard]] bool may_move(const Job& job, const PolicySettings& policy);

/// For one task, if the job is an array.
[[nodiscard]] Eligibility eligibility_of_queued(const Table& table, const Job& job, Time now);

/// The partitions that a job with this choice is in.
[[nodiscard]] Names partitions_under(const Site& site, const Choice& choice);

/// `id` is the job's own, or that of a task to split off.
[[nodiscard]] JobChange move_of(const Table& table, const Job& job, JobId id,
                                const Eligibility& eligible, const Choice& choice, Time now);

/// Of a job that has our pin.
[[nodiscard]] JobChange release_of(const Job& job, std::string_view why, Time now);

}  // namespace sjp
