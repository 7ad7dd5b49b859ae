#include "sim/lab/advice/grounds.hpp"

#include <fmt/core.h>

#include "model/study/summary_text.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::int64_t fewest_jobs_to_judge = 200;
constexpr double good_fit = 0.25;

}  // namespace

Advice with_fit(const Inputs& inputs, const std::optional<Validation>& fit) {
  if (!inputs.workload.recorded)
    return {.fit = "These jobs are synthetic, so the advice is for no real cluster."};
  if (!fit)
    return {.fit =
                "There are no recorded waits to check the replay against, so take its figures as a "
                "guide only."};
  const ValidationRow& all = fit->overall;
  const double error_s = std::abs(all.simulated.mean_wait_s - all.recorded.mean_wait_s);
  const bool fits = error_s <= std::max(good_fit * all.recorded.mean_wait_s, 1.0 * minute_s);
  const std::string figures = fmt::format("its mean wait is {}, against {} recorded",
                                          figure_text(all.simulated.mean_wait_s, Unit::seconds),
                                          figure_text(all.recorded.mean_wait_s, Unit::seconds));
  return {.fit = fits ? "The replay fits the record: " + figures + "."
                      : "The replay fits the record badly: " + figures +
                            ". It misses something, so take its figures as a guide only; sjpsim "
                            "validate shows where.",
          .is_trusted = fits};
}

Names why_no_advice(const Trace& trace, const RunResult& today) {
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
