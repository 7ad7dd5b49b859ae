// From a schedule to its figures.
#pragma once

#include "model/study/run_metrics.hpp"
#include "model/study/schedule.hpp"
#include "model/study/trace.hpp"

namespace sjp {

struct MetricOptions {
  double slowdown_threshold_s = 60;
  double stranded_mb_per_cpu = 4267;
};

/// Utilization is of `capacity`, which is the configured machine's under every placement.
[[nodiscard]] Measurement measure(const Trace& trace, const Schedule& schedule,
                                  const Tres& capacity, const MetricOptions& options);

/// Fills in `group_metrics` alone.
[[nodiscard]] Metrics wait_metrics(std::span<const double> ascending_waits_s);

/// All the time that it was pending, also after a requeue.
[[nodiscard]] inline Seconds wait_of(const Trace& trace, const ScheduledJob& job) {
  return job.start_at - trace.jobs[job.job].eligible_at - job.earlier_run_s;
}

[[nodiscard]] inline bool is_measured(const Trace& trace, std::uint32_t job) {
  return trace.period.contains(trace.jobs[job].eligible_at);
}

}  // namespace sjp
