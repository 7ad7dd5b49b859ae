#include "sim/lab/metrics/steps.hpp"

#include <algorithm>

namespace sjp {

const ScheduledJob& run_of(const Schedule& schedule, const ScheduleStep& step) {
  const std::size_t jobs = schedule.jobs.size();
  return step.run < jobs ? schedule.jobs[step.run] : schedule.requeued[step.run - jobs];
}

std::vector<ScheduleStep> steps_of(const Schedule& schedule, const Trace* trace) {
  std::vector<ScheduleStep> steps;
  steps.reserve(3 * schedule.jobs.size());
  for (std::uint32_t i = 0; i < schedule.jobs.size(); ++i)
    steps.push_back({schedule.jobs[i].start_at, i, ScheduleStep::Kind::starts});
  // A warm start is not in order, but all the other starts are, and need only be merged in.
  const auto in_order =
      std::ranges::is_sorted(steps, {}, &ScheduleStep::at) ? std::ssize(steps) : 0;
  for (std::uint32_t i = 0; i < schedule.jobs.size(); ++i) {
    const ScheduledJob& job = schedule.jobs[i];
    if (trace != nullptr) {
      steps.push_back({trace->jobs[job.job].eligible_at, i, ScheduleStep::Kind::becomes_eligible});
    }
    steps.push_back({job.end_at, i, ScheduleStep::Kind::ends});
  }
  auto run = static_cast<std::uint32_t>(schedule.jobs.size());
  for (const ScheduledJob& job : schedule.requeued) {
    steps.push_back({job.start_at, run, ScheduleStep::Kind::starts});
    steps.push_back({job.end_at, run++, ScheduleStep::Kind::is_requeued});
  }
  for (const Suspension& one : schedule.suspensions) {
    steps.push_back({one.from, one.job, ScheduleStep::Kind::is_suspended});
    steps.push_back(
        {std::min(one.until, schedule.jobs[one.job].end_at), one.job, ScheduleStep::Kind::resumes});
  }
  // Stable, so that sums of reals are taken in one order on every platform.
  std::ranges::stable_sort(steps.begin() + in_order, steps.end(), {}, &ScheduleStep::at);
  std::ranges::inplace_merge(steps, steps.begin() + in_order, {}, &ScheduleStep::at);
  return steps;
}

void apply_step(ScheduleStep::Kind kind, const Tres& tres, Tres& allocated) {
  if (kind == ScheduleStep::Kind::starts) {
    allocated += tres;
  } else if (kind <= ScheduleStep::Kind::is_requeued) {
    allocated -= tres;
  } else {
    allocated.cpus += kind == ScheduleStep::Kind::resumes ? tres.cpus : -tres.cpus;
  }
}

}  // namespace sjp
