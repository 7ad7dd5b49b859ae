#include "sim/lab/workloads/workload_source.hpp"

#include <algorithm>

#include "model/util/strings.hpp"
#include "sim/lab/workloads/draws.hpp"
#include "sim/replay/users.hpp"

namespace sjp {
namespace {

void delay(TraceJob& job, Seconds by_s) {
  job.submit_at += by_s;
  job.eligible_at += by_s;
  if (job.recorded_start_at != never) job.recorded_start_at += by_s;
  if (job.left_at != never) job.left_at += by_s;
}

/// The shares are of the jobs submitted in the period. Only the first stretch has a warm start.
void keep_stretch(Trace& trace, double from_share, double to_share) {
  std::vector<TraceJob>& jobs = trace.jobs;
  const auto first =
      std::ranges::lower_bound(jobs, trace.period.since, {}, &TraceJob::submit_at) - jobs.begin();
  const auto last =
      std::ranges::lower_bound(jobs, trace.period.until, {}, &TraceJob::submit_at) - jobs.begin();
  const auto at = [&](double share) {
    return jobs.begin() + first + std::llround(share * static_cast<double>(last - first));
  };
  if (to_share < 1) {
    jobs.erase(at(to_share), jobs.end());
    trace.period.until = never;
  }
  if (from_share > 0) {
    jobs.erase(jobs.begin(), at(from_share));
    trace.period.since = -never;
  }
  std::erase_if(trace.unstarted, [&](const TraceJob& job) {
    return jobs.empty() || (from_share > 0 && job.submit_at < jobs.front().submit_at) ||
           (to_share < 1 && job.submit_at > jobs.back().submit_at);
  });
}

void scale_gaps(Trace& trace, double scale) {
  const Time first_at = trace.jobs.empty() ? 0 : trace.jobs.front().submit_at;
  const auto scaled = [=](Time at) {
    return first_at + std::llround(static_cast<double>(at - first_at) * scale);
  };
  for (auto* jobs : {&trace.jobs, &trace.unstarted}) {
    for (TraceJob& job : *jobs) delay(job, scaled(job.submit_at) - job.submit_at);
  }
  for (Time* edge : {&trace.period.since, &trace.period.until}) {
    if (std::abs(*edge) != never) *edge = scaled(*edge);
  }
}

/// The delay follows from the job's number, so that the tasks of an array stay together. No job
/// overtakes one of the same user, since scripts submit in order and many rely on it.
void jitter(std::vector<TraceJob>& jobs, std::size_t labels, std::uint64_t seed) {
  std::vector<Time> last_submit_at(labels, -never);
  for (TraceJob& job : jobs) {
    const std::uint32_t number = job.het_job != 0 ? job.het_job : job.id.number;
    const auto drawn_s = static_cast<Seconds>(Draws((seed << 32U) ^ number).below(minute_s + 1));
    Time& last_at = last_submit_at[engine::user_of(job)];
    last_at = std::max(last_at, job.submit_at + drawn_s);
    delay(job, last_at - job.submit_at);
  }
  std::ranges::stable_sort(jobs, {}, &TraceJob::submit_at);
}

void replace_limit(TraceJob& job, double factor, std::span<const Partition> partitions) {
  const Seconds own_s = std::max(job.limit_s, job.run_s);
  const double wanted_s = std::ceil(static_cast<double>(job.run_s) * factor);
  job.limit_s = std::max<Seconds>(1, static_cast<Seconds>(wanted_s));
  for (const Partition& partition : partitions) {
    if (partition.max_time_s >= own_s) job.limit_s = std::min(job.limit_s, partition.max_time_s);
  }
}

void replace_memory(TraceJob& job, double on_each_node_mb) {
  if (on_each_node_mb == 0) return;
  const auto wanted_mb =
      static_cast<std::int64_t>(std::ceil(on_each_node_mb)) * std::max(job.nodes, 1);
  job.asked.mem_mb = job.asked.mem_mb > 0 ? std::min(job.asked.mem_mb, wanted_mb) : wanted_mb;
  job.all_memory = false;
}

void replace_requests(Trace& trace, const WorkloadSource& source,
                      std::span<const Partition> partitions) {
  std::vector<TraceJob*> jobs;
  std::map<std::pair<Label, std::int64_t>, std::int64_t> longest_s;
  std::map<std::pair<Label, std::int64_t>, std::int64_t> largest_mb;
  for (TraceJob& job : trace.jobs) {
    if (!source.only_users.empty() && !contains(source.only_users, trace.text(job.user))) continue;
    jobs.push_back(&job);
    Seconds& run_s = longest_s[{job.user, job.limit_s}];
    std::int64_t& used_mb = largest_mb[{job.user, job.asked.mem_mb}];
    run_s = std::max(run_s, job.run_s);
    used_mb = std::max<std::int64_t>(used_mb, job.used_mb);
  }
  for (TraceJob* const job : jobs) {
    if (const std::optional<Refit> limits = source.limits; limits && limits->of_most) {
      const Seconds limit_s = limit_for(longest_s.at({job->user, job->limit_s}));
      if (limit_s < job->limit_s) job->limit_s = limit_s;
    } else if (limits) {
      replace_limit(*job, limits->factor, partitions);
    }
    if (const std::optional<Refit> memory = source.memory) {
      const std::int64_t used_mb =
          memory->of_most ? largest_mb.at({job->user, job->asked.mem_mb}) : job->used_mb;
      replace_memory(*job, memory->factor * static_cast<double>(used_mb));
    }
  }
  if (source.limits) trace.has_limits = true;
}

}  // namespace

Seconds limit_for(Seconds longest_run_s) {
  const double minutes = margin_over_most * static_cast<double>(longest_run_s) / minute_s;
  return std::max<Seconds>(1, static_cast<Seconds>(std::ceil(minutes))) * minute_s;
}

std::shared_ptr<const Trace> replica_of(const WorkloadSource& source, std::size_t replica,
                                        std::span<const Partition> partitions) {
  const bool whole = source.from_share == 0 && source.to_share == 1;
  if (source.recorded && replica == 0 && whole && source.time_scale == 1 && !source.limits &&
      !source.memory && source.period == source.recorded->period) {
    return source.recorded;
  }
  WorkloadSpec spec = source.synthetic;
  spec.seed += replica;
  Trace trace = source.recorded ? *source.recorded : draw_workload(spec);
  trace.period = source.period;
  keep_stretch(trace, source.from_share, source.to_share);
  scale_gaps(trace, source.time_scale);
  if (source.recorded && replica > 0) {
    jitter(trace.jobs, trace.labels.size(), spec.seed);
    jitter(trace.unstarted, trace.labels.size(), spec.seed);
  }
  if (source.limits || source.memory) replace_requests(trace, source, partitions);
  return std::make_shared<const Trace>(std::move(trace));
}

}  // namespace sjp
