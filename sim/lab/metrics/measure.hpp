// From a schedule to its figures.
#pragma once

#include "model/study/run_metrics.hpp"
#include "model/study/schedule.hpp"
#include "model/study/trace.hpp"

namespace sjp {

struct MetricOptions {
  double slowdown_threshold_s = 60;
  double stranded_mb_per_cpu = 4267;
  /// Measures the stretches and the further groupings too.
  bool is_thorough = false;
};

/// Utilization is of `capacity`, which is the configured machine's under every placement.
[[nodiscard]] Measurement measure(const Trace& trace, const Schedule& schedule,
                                  const Tres& capacity, const MetricOptions& options);

/// The time that utilization is over. Where the trace does not say, it runs from the first job that
/// could start to the last submission. After that a real site would have had more jobs, and the
/// replay only drains. But a batch, most of whose work can only come after its last submission, is
/// measured until it is done.
[[nodiscard]] Period utilization_period(const Trace& trace, const Schedule& schedule,
                                        const Tres& capacity);

/// The number and the mean wait of all jobs but these, which are in ascending order.
[[nodiscard]] Metrics waits_but_of(std::span<const JobId> left_out, const Trace& trace,
                                   const Schedule& schedule);

/// When the jobs of one of `Measurement::stretches` became eligible.
[[nodiscard]] Period stretch_period(const Trace& trace, std::size_t stretch);

/// Fills in `group_metrics` alone.
[[nodiscard]] Metrics wait_metrics(std::span<const double> ascending_waits_s);

/// All the time that it was pending, also after a requeue.
[[nodiscard]] inline Seconds wait_of(const Trace& trace, const ScheduledJob& job) {
  return job.start_at - trace.jobs[job.job].eligible_at - job.earlier_run_s;
}

[[nodiscard]] inline bool is_measured(const Trace& trace, std::uint32_t job) {
  return trace.period.contains(trace.at(job).eligible_at);
}

}  // namespace sjp
