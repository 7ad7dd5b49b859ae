#include "sim/experiments/workload_source.hpp"

#include <algorithm>

#include "sim/workloads/draws.hpp"

namespace sjp {
namespace {

void delay(TraceJob& job, Seconds by_s) {
  job.submit_at += by_s;
  job.eligible_at += by_s;
  if (job.recorded_start_at != never) job.recorded_start_at += by_s;
}

void keep_stretch(std::vector<TraceJob>& jobs, double from_share, double to_share) {
  const auto count = static_cast<double>(jobs.size());
  jobs.erase(jobs.begin() + std::llround(to_share * count), jobs.end());
  jobs.erase(jobs.begin(), jobs.begin() + std::llround(from_share * count));
}

void scale_gaps(std::vector<TraceJob>& jobs, double scale) {
  const Time first_at = jobs.empty() ? 0 : jobs.front().submit_at;
  for (TraceJob& job : jobs) {
    const Seconds offset_s = job.submit_at - first_at;
    delay(job, std::llround(static_cast<double>(offset_s) * scale) - offset_s);
  }
}

/// The delay follows from the job's number, so that the tasks of an array stay together.
void jitter(std::vector<TraceJob>& jobs, std::uint64_t seed) {
  for (TraceJob& job : jobs) {
    delay(job, static_cast<Seconds>(Draws((seed << 32U) ^ job.id.number).below(minute_s + 1)));
  }
  std::ranges::stable_sort(jobs, {}, &TraceJob::submit_at);
}

void replace_limits(Trace& trace, double factor, std::span<const Partition> partitions) {
  for (TraceJob& job : trace.jobs) {
    const Seconds own_s = std::max(job.limit_s, job.run_s);
    const double wanted_s = std::ceil(static_cast<double>(job.run_s) * factor);
    job.limit_s = std::max<Seconds>(1, static_cast<Seconds>(wanted_s));
    for (const Partition& partition : partitions) {
      if (partition.max_time_s >= own_s) job.limit_s = std::min(job.limit_s, partition.max_time_s);
    }
  }
  trace.has_limits = true;
}

}  // namespace

std::shared_ptr<const Trace> replica_of(const WorkloadSource& source, std::size_t replica,
                                        std::span<const Partition> partitions) {
  const bool whole = source.from_share == 0 && source.to_share == 1;
  if (source.recorded && replica == 0 && whole && source.time_scale == 1 && !source.limit_factor) {
    return source.recorded;
  }
  WorkloadSpec spec = source.synthetic;
  spec.seed += replica;
  Trace trace = source.recorded ? *source.recorded : draw_workload(spec);
  keep_stretch(trace.jobs, source.from_share, source.to_share);
  scale_gaps(trace.jobs, source.time_scale);
  if (source.recorded && replica > 0) jitter(trace.jobs, spec.seed);
  if (source.limit_factor) replace_limits(trace, *source.limit_factor, partitions);
  return std::make_shared<const Trace>(std::move(trace));
}

}  // namespace sjp
