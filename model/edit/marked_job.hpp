// What a queued job and its mark tell together.
#pragma once

#include "model/room/site.hpp"
#include "model/slurm/job.hpp"

namespace sjp {

/// Rule `array-tasks`: how many array tasks one plan may split off.
inline constexpr std::size_t max_splits = 16;

/// Rule `people-win`: we placed the job, and it has the partitions and the node that we last gave
/// it. A job on loan is left to lending.
[[nodiscard]] bool is_as_we_left_it(const Job& job);

/// The partitions that the job has, or will have again when our pin goes.
[[nodiscard]] Names unpinned_partitions(const Job& job);

/// Rule `way-home`: whether, but for any pin, the job lacks a partition that it would have had.
[[nodiscard]] bool is_away(const Job& job);

/// Rule `settling`: from when a job that we changed may be changed again.
[[nodiscard]] Time settles_at(const Job& job, const Settings& settings);

/// Rule `starvation`: from when the job has waited longer than its budget.
[[nodiscard]] Time starves_at(const Job& job, const Site& site);

/// The job's id, or those of the array tasks that its record stands for, `most` at most.
[[nodiscard]] std::vector<JobId> ids_of(const Job& job, std::size_t most);

/// What the user submitted, as far as the job and its mark tell: the request for `place` in
/// observe mode and for `sjpctl explain`.
[[nodiscard]] Request as_submitted(const Job& job, const Site& site);

}  // namespace sjp
