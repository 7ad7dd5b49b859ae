#include "sim/lab/advice/grounds.hpp"

#include <fmt/core.h>

#include "model/study/summary_text.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::int64_t fewest_jobs_to_judge = 200;

}  // namespace

Fit fit_of(const WorkloadSource& jobs, const RunResult& replayed) {
  Fit fit = {.replayed_s = replayed.mean(&Metrics::mean_wait_s)};
  if (!jobs.recorded || jobs.time_scale != 1 || !jobs.recorded->has_starts()) return fit;
  std::vector<double> waits_s;
  for (const TraceJob& job : jobs.recorded->jobs) {
    if (job.recorded_start_at != never && jobs.period.contains(job.eligible_at))
      waits_s.push_back(static_cast<double>(job.recorded_start_at - job.eligible_at));
  }
  if (!waits_s.empty()) fit.recorded_s = estimate(waits_s).mean;
  return fit;
}

Names why_no_advice(const Trace& trace, const RunResult& today, const Fit& fit) {
  if (!fit.is_usable()) {
    return {
        "There is no advice, because the replay is too far from the record to foretell what a "
        "change would do."};
  }
  if (today.mean(&Metrics::jobs) > 0 && jobs_hardly_wait(today)) {
    return {"There is no advice, because jobs hardly wait.",
            "To plan for more load, try a busier period or --time-scale 0.8."};
  }
  const auto jobs = static_cast<std::int64_t>(today.mean(&Metrics::jobs));
  if (jobs < fewest_jobs_to_judge) {
    return {fmt::format("There is no advice, because the trace is too short to judge: it has {}, "
                        "and {} are needed.",
                        counted(jobs, "job"), fewest_jobs_to_judge),
            "Capture a longer period."};
  }
  Period came = {never, -never};
  std::vector<double> runs_s;
  for (const TraceJob& job : trace.jobs) {
    if (!trace.period.contains(job.eligible_at)) continue;
    came = {std::min(came.since, job.eligible_at), std::max(came.until, job.eligible_at)};
    runs_s.push_back(static_cast<double>(job.run_s));
  }
  // Jobs that all meet in the queue make one stretch, however they are divided.
  const auto span_s = static_cast<double>(came.until - came.since);
  if (span_s < 2 * estimate(runs_s).mean) {
    return {fmt::format("There is no advice, because the trace is too short to judge: its jobs all "
                        "came within {}, and run for {} on average.",
                        duration_text(span_s), duration_text(estimate(runs_s).mean)),
            "Capture a longer period."};
  }
  return {};
}

}  // namespace sjp
