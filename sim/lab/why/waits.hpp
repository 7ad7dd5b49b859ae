// The stretches in which the jobs of a schedule were in the queue.
#pragma once

#include "sim/lab/why/job_kinds.hpp"

namespace sjp {

/// A job that was requeued or held has several.
struct JobWait {
  Period period;
  /// The run that ended it, if one did.
  const ScheduledJob* run = nullptr;
  /// A position as for `Trace::at`.
  std::uint32_t job = 0;
  PartitionIndex partition = 0;
  std::uint32_t kind = 0;
  /// It ends in a start, or in a hold that stands in for one.
  bool is_served = false;
};

/// Behind the waiting that a replay was given.
inline constexpr std::string_view given_by_record =
    "given to the replay, since nothing explains it in the record";

/// By job, and then in order of time. None is empty. `held_until` is as for `Survey`.
[[nodiscard]] std::vector<JobWait> waits_in(const Scenario& scenario, const Schedule& schedule,
                                            engine::JobKinds& kinds, const Moment& moment,
                                            std::span<const Time> held_until);

/// The longest that a job with room waits for a scheduler.
[[nodiscard]] Seconds longest_wait_for_pass(const Scenario& scenario);

}  // namespace sjp
