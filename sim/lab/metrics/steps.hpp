// A finished schedule as a list of what happened, in order of time.
#pragma once

#include "model/study/schedule.hpp"
#include "model/study/trace.hpp"

namespace sjp {

struct ScheduleStep {
  enum class Kind : std::uint8_t {
    becomes_eligible,
    starts,
    ends,
    is_requeued,
    is_suspended,
    resumes
  };

  Time at = 0;
  /// A position in the schedule's jobs, which go on with the requeued runs.
  std::uint32_t run = 0;
  Kind kind = Kind::starts;
};

[[nodiscard]] const ScheduledJob& run_of(const Schedule& schedule, const ScheduleStep& step);

/// Without the trace, no job becomes eligible. The steps of one second come in no useful order.
[[nodiscard]] std::vector<ScheduleStep> steps_of(const Schedule& schedule, const Trace* trace);

/// Changes what is allocated on a node by a step of a job that has that much there.
void apply_step(ScheduleStep::Kind kind, const Tres& tres, Tres& allocated);

}  // namespace sjp
