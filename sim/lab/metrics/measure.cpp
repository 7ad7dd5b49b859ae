#include "sim/lab/metrics/measure.hpp"

#include <algorithm>
#include <numeric>

#include "model/study/statistics.hpp"
#include "sim/lab/metrics/groups.hpp"
#include "sim/lab/metrics/occupancy.hpp"
#include "sim/lab/metrics/stranded_gpus.hpp"
#include "sim/lab/metrics/user_waits.hpp"

namespace sjp {
namespace {

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

struct Wait {
  Seconds wait_s;
  GroupRanks ranks;
};

/// One sort serves the quantiles of every group.
std::vector<Wait> ascending_waits(const Trace& trace, const Schedule& schedule) {
  std::vector<Wait> waits;
  waits.reserve(schedule.jobs.size());
  for (const ScheduledJob& ran : schedule.jobs) {
    if (!is_measured(trace, ran.job)) continue;
    waits.push_back({wait_of(trace, ran), ranks_of(trace, ran)});
  }
  const auto waited = std::ranges::partition(waits, [](const Wait& w) { return w.wait_s <= 0; });
  std::ranges::sort(waited, {}, &Wait::wait_s);
  return waits;
}

std::vector<GroupMetrics> groups_of(const std::vector<Wait>& waits, const Trace& trace,
                                    const Cluster& cluster, const MetricOptions& options) {
  std::vector<GroupMetrics> groups;
  for (const Grouping grouping : all_groupings) {
    if (is_further(grouping) && !options.is_thorough) continue;
    std::map<std::uint32_t, std::vector<double>> members;
    auto group = members.end();
    for (const Wait& wait : waits) {
      const std::uint32_t rank = wait.ranks[static_cast<std::size_t>(grouping)];
      if (group == members.end() || group->first != rank) group = members.try_emplace(rank).first;
      group->second.push_back(static_cast<double>(wait.wait_s));
    }
    for (const auto& [rank, waits_s] : members) {
      groups.push_back({.grouping = grouping,
                        .rank = rank,
                        .name = group_name(grouping, rank, trace, cluster),
                        .metrics = wait_metrics(waits_s)});
    }
  }
  return groups;
}

Period when_jobs_came(const Trace& trace) {
  Period came = {never, -never};
  for (const TraceJob& job : trace.jobs) {
    if (trace.period.contains(job.eligible_at))
      came = {std::min(came.since, job.eligible_at), std::max(came.until, job.eligible_at + 1)};
  }
  return came;
}

std::vector<Metrics> stretches_of(const Trace& trace, const Schedule& schedule) {
  const Period came = when_jobs_came(trace);
  std::vector<Metrics> stretches(stretch_count);
  std::array<double, stretch_count> cpu_s{};
  for (const ScheduledJob& ran : schedule.jobs) {
    if (!is_measured(trace, ran.job)) continue;
    const TraceJob& job = trace.jobs[ran.job];
    const std::size_t at = static_cast<std::size_t>(job.eligible_at - came.since) * stretch_count /
                           static_cast<std::size_t>(came.until - came.since);
    const auto wait_s = static_cast<double>(wait_of(trace, ran));
    const double work = static_cast<double>(job.run_s) * job.asked.cpus;
    Metrics& sums = stretches[at];
    ++sums.jobs;
    sums.mean_wait_s += wait_s;
    sums.work_weighted_wait_s += wait_s * work;
    sums.max_wait_s = std::max(sums.max_wait_s, wait_s);
    cpu_s[at] += work;
  }
  for (std::size_t at = 0; at < stretch_count; ++at) {
    stretches[at].mean_wait_s = ratio(stretches[at].mean_wait_s, stretches[at].jobs);
    stretches[at].work_weighted_wait_s = ratio(stretches[at].work_weighted_wait_s, cpu_s[at]);
  }
  return stretches;
}

double user_mean_wait_s(const Trace& trace, const Schedule& schedule) {
  UserWaits waits(trace);
  for (const ScheduledJob& ran : schedule.jobs) {
    if (is_measured(trace, ran.job)) waits.add(trace.jobs[ran.job], wait_of(trace, ran));
  }
  return waits.mean_s();
}

Tres allocation_of(const Schedule& schedule, const ScheduledJob& job) {
  Tres tres;
  for (const NodeAllocation& share : schedule.shares_of(job)) tres += share.held;
  return tres;
}

void add_utilization(const Schedule& schedule, const Tres& capacity, Period period,
                     Metrics& metrics) {
  const auto within = [period](Time from, Time until) {
    return static_cast<double>(
        std::max<Seconds>(std::min(until, period.until) - std::max(from, period.since), 0));
  };
  double cpu_s = 0, mem_mb_s = 0, gpu_s = 0;
  for (const auto* runs : {&schedule.jobs, &schedule.requeued}) {
    for (const ScheduledJob& job : *runs) {
      const double run_s = within(job.start_at, job.end_at);
      for (const auto& [node, tres] : schedule.shares_of(job)) {
        cpu_s += run_s * tres.cpus;
        gpu_s += run_s * tres.gpus;
        mem_mb_s += run_s * static_cast<double>(tres.mem_mb);
      }
    }
  }
  for (const Suspension& one : schedule.suspensions)
    cpu_s -= within(one.from, one.until) * allocation_of(schedule, schedule.jobs[one.job]).cpus;
  const double span_s = within(period.since, period.until);
  metrics.period_s = span_s;
  metrics.cpu_utilization = ratio(cpu_s, span_s * capacity.cpus);
  metrics.gpu_utilization = ratio(gpu_s, span_s * capacity.gpus);
  metrics.mem_utilization = ratio(mem_mb_s, span_s * static_cast<double>(capacity.mem_mb));
}

void add_losses(const Trace& trace, const Schedule& schedule, Metrics& metrics) {
  for (const auto* runs : {&schedule.jobs, &schedule.requeued}) {
    for (const ScheduledJob& job : *runs) {
      if (!job.is_lost || !trace.period.contains(job.end_at)) continue;
      ++metrics.preemptions;
      metrics.lost_cpu_hours += static_cast<double>(job.end_at - job.start_at) *
                                allocation_of(schedule, job).cpus / hour_s;
    }
  }
  for (const Suspension& one : schedule.suspensions)
    metrics.preemptions += trace.period.contains(one.from) ? 1 : 0;
}

void add_totals(const Trace& trace, const Schedule& schedule, const Tres& capacity,
                const MetricOptions& options, Metrics& metrics) {
  double cpu_s = 0, weighted_waits = 0, slowdowns = 0, limited_run_s = 0, limits_s = 0;
  Period all_runs = {never, -never};
  for (const ScheduledJob& job : schedule.jobs) {
    if (!is_measured(trace, job.job)) continue;
    const TraceJob& asked = trace.jobs[job.job];
    const double cpus = allocation_of(schedule, job).cpus;
    // Without the time for which it was suspended.
    const auto run_s = static_cast<double>(job.preemptions == 0
                                               ? job.end_at - job.start_at
                                               : std::min(job.end_at - job.start_at, asked.run_s));
    cpu_s += run_s * cpus;
    weighted_waits += static_cast<double>(wait_of(trace, job)) * run_s * cpus;
    slowdowns += std::max(1.0, static_cast<double>(job.end_at - asked.eligible_at) /
                                   std::max(run_s, options.slowdown_threshold_s));
    if (job.limit_s < unlimited) {
      limited_run_s += run_s;
      limits_s += static_cast<double>(job.limit_s);
    }
    metrics.backfilled_jobs += job.backfilled ? 1 : 0;
    all_runs = {std::min(all_runs.since, asked.eligible_at), std::max(all_runs.until, job.end_at)};
  }
  if (metrics.jobs == 0) return;
  metrics.makespan_s = static_cast<double>(all_runs.until - all_runs.since);
  metrics.work_weighted_wait_s = ratio(weighted_waits, cpu_s);
  metrics.bounded_slowdown = ratio(slowdowns, metrics.jobs);
  metrics.time_limit_accuracy = ratio(limited_run_s, limits_s);
  add_utilization(schedule, capacity, utilization_period(trace, schedule, capacity), metrics);
  add_losses(trace, schedule, metrics);
}

double stranded_cpu_hours(const Trace& trace, const Schedule& schedule, double mb_per_cpu) {
  if (!schedule.cluster->counts_memory) return 0;
  double cpu_s = 0;
  walk_occupancy(trace, schedule, mb_per_cpu, [&](const Occupancy& now) {
    const Seconds length_s =
        std::min(now.until, trace.period.until) - std::max(now.from, trace.period.since);
    if (now.waiting_jobs > 0 && length_s > 0)
      cpu_s += now.stranded_cpus * static_cast<double>(length_s);
  });
  return cpu_s / hour_s;
}

std::vector<UnschedulableJobs> by_reason(const Trace& trace, const Schedule& schedule) {
  std::vector<UnschedulableJobs> lists;
  for (const UnschedulableJob& left : schedule.unschedulable) {
    if (!is_measured(trace, left.job)) continue;
    auto list = std::ranges::find(lists, left.reason, &UnschedulableJobs::reason);
    if (list == lists.end()) list = lists.insert(list, {.reason = left.reason});
    list->ids.push_back(trace.id_text(trace.jobs[left.job]));
  }
  return lists;
}

}  // namespace

Period utilization_period(const Trace& trace, const Schedule& schedule, const Tres& capacity) {
  Period all_runs = {never, -never};
  for (const ScheduledJob& job : schedule.jobs) {
    if (!is_measured(trace, job.job)) continue;
    all_runs = {std::min(all_runs.since, trace.jobs[job.job].eligible_at),
                std::max(all_runs.until, job.end_at)};
  }
  if (all_runs.since == never) return {0, 0};
  Period period = trace.period;
  if (period.since == -never) period.since = all_runs.since;
  if (period.until != never || trace.jobs.empty()) return period;
  const Time last_at = trace.jobs.back().submit_at;
  double cpu_s = 0;
  double before_last_s = 0;
  for (const TraceJob& job : trace.jobs) {
    if (job.eligible_at < period.since) continue;
    cpu_s += static_cast<double>(job.run_s) * job.asked.cpus;
    before_last_s +=
        static_cast<double>(std::clamp<Seconds>(last_at - job.eligible_at, 0, job.run_s)) *
        job.asked.cpus;
  }
  const double room_s = capacity.cpus * static_cast<double>(last_at - period.since);
  const bool is_batch = 2 * std::min(before_last_s, room_s) <= cpu_s;
  period.until = is_batch ? std::max(all_runs.until, period.since) : last_at;
  return period;
}

Metrics waits_but_of(std::span<const JobId> left_out, const Trace& trace,
                     const Schedule& schedule) {
  Metrics sums;
  for (const ScheduledJob& ran : schedule.jobs) {
    if (!is_measured(trace, ran.job) || std::ranges::binary_search(left_out, trace.at(ran.job).id))
      continue;
    ++sums.jobs;
    sums.mean_wait_s += static_cast<double>(wait_of(trace, ran));
  }
  sums.mean_wait_s = ratio(sums.mean_wait_s, sums.jobs);
  return sums;
}

Period stretch_period(const Trace& trace, std::size_t stretch) {
  const Period came = when_jobs_came(trace);
  const auto edge = [&came](std::size_t at) {
    return came.since +
           divided_up((came.until - came.since) * static_cast<Time>(at), Time{stretch_count});
  };
  return {edge(stretch), edge(stretch + 1)};
}

Metrics wait_metrics(std::span<const double> ascending_waits_s) {
  const auto count = static_cast<double>(ascending_waits_s.size());
  const double sum_s = std::accumulate(ascending_waits_s.begin(), ascending_waits_s.end(), 0.0);
  return {.jobs = count,
          .mean_wait_s = ratio(sum_s, count),
          .median_wait_s = quantile(ascending_waits_s, 0.5),
          .p95_wait_s = quantile(ascending_waits_s, 0.95),
          .p99_wait_s = quantile(ascending_waits_s, 0.99),
          .max_wait_s = quantile(ascending_waits_s, 1)};
}

Measurement measure(const Trace& trace, const Schedule& schedule, const Tres& capacity,
                    const MetricOptions& options) {
  const std::vector<Wait> waits = ascending_waits(trace, schedule);
  std::vector<double> waits_s(waits.size());
  std::ranges::transform(waits, waits_s.begin(),
                         [](const Wait& wait) { return static_cast<double>(wait.wait_s); });
  Metrics metrics = wait_metrics(waits_s);
  std::vector<UnschedulableJobs> unschedulable = by_reason(trace, schedule);
  for (const auto& [reason, ids] : unschedulable)
    metrics.unschedulable += static_cast<double>(ids.size());
  add_totals(trace, schedule, capacity, options, metrics);
  metrics.user_mean_wait_s = user_mean_wait_s(trace, schedule);
  metrics.stranded_cpu_hours = stranded_cpu_hours(trace, schedule, options.stranded_mb_per_cpu);
  if (capacity.gpus > 0) metrics.stranded_gpu_hours = stranded_gpu_hours(trace, schedule);
  return {
      .metrics = metrics,
      .groups = groups_of(waits, trace, *schedule.cluster, options),
      .unschedulable = std::move(unschedulable),
      .warnings = schedule.warnings,
      .coverage = schedule.coverage,
      .stretches = options.is_thorough ? stretches_of(trace, schedule) : std::vector<Metrics>()};
}

}  // namespace sjp
