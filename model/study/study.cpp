#include "model/study/study.hpp"

#include <algorithm>

#include "model/study/why_text.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

const GroupMetrics* find_group(const Measurement& replica, const GroupMetrics& like) {
  const auto key = [](const GroupMetrics& group) { return std::pair(group.grouping, group.rank); };
  const auto found = std::ranges::lower_bound(replica.groups, key(like), {}, key);
  const bool same = found != replica.groups.end() && key(*found) == key(like);
  return same && found->name == like.name ? &*found : nullptr;
}

std::string basis_of(const RunResult& run) {
  if (run.is_record) return ", as recorded";
  if (run.given_wait_share.value_or(0) == 0) return {};
  return "; " + share_text(*run.given_wait_share) +
         " of the recorded wait is given to the replay, since nothing explains it";
}

}  // namespace

std::vector<double> RunResult::samples(Metric metric) const {
  std::vector<double> values;
  values.reserve(replicas.size());
  for (const Measurement& replica : replicas) values.push_back(replica.metrics.*metric);
  return values;
}

Estimate RunResult::figure(Metric metric) const { return estimate(samples(metric)); }

std::optional<RelativeChange> RunResult::change_from(const RunResult& baseline,
                                                     Metric metric) const {
  return paired_change(samples(metric), baseline.samples(metric));
}

Coverage RunResult::coverage() const {
  Coverage mean;
  const auto count = static_cast<double>(replicas.size());
  for (const Measurement& replica : replicas) {
    for (const auto& [outcome, covered] : replica.coverage) {
      mean[outcome].jobs += covered.jobs;
      mean[outcome].cpu_hours += covered.cpu_hours;
    }
  }
  for (auto& [outcome, covered] : mean) covered = {covered.jobs / count, covered.cpu_hours / count};
  return mean;
}

Why RunResult::why() const {
  Why mean;
  for (const Measurement& replica : replicas)
    mean.add(replica.why, 1 / static_cast<double>(replicas.size()));
  return mean;
}

std::vector<GroupMetrics> mean_groups(const RunResult& run, Grouping grouping) {
  std::map<std::uint32_t, std::vector<const GroupMetrics*>> by_rank;
  for (const Measurement& replica : run.replicas) {
    for (const GroupMetrics& group : replica.groups) {
      if (group.grouping == grouping) by_rank[group.rank].push_back(&group);
    }
  }
  std::vector<GroupMetrics> means;
  for (const auto& [rank, alike] : by_rank) {
    GroupMetrics mean{.grouping = grouping, .rank = rank, .name = alike.front()->name};
    for (const MetricInfo& info : group_metrics) {
      double& figure = mean.metrics.*info.metric;
      for (const GroupMetrics* group : alike) figure += group->metrics.*info.metric;
      figure /= static_cast<double>(alike.size());
    }
    means.push_back(std::move(mean));
  }
  if (grouping == Grouping::account || grouping == Grouping::user) {
    std::ranges::stable_sort(means, {}, [](const GroupMetrics& g) { return -g.metrics.jobs; });
  }
  return means;
}

std::vector<GroupChange> group_changes(const RunResult& run, const RunResult& baseline,
                                       Grouping grouping) {
  std::vector<GroupChange> changes;
  for (const GroupMetrics& group : mean_groups(baseline, grouping)) {
    std::vector<double> after_s;
    std::vector<double> before_s;
    for (std::size_t i = 0; i < std::min(run.replicas.size(), baseline.replicas.size()); ++i) {
      const GroupMetrics* after = find_group(run.replicas[i], group);
      const GroupMetrics* before = find_group(baseline.replicas[i], group);
      if (after == nullptr || before == nullptr) continue;
      after_s.push_back(after->metrics.mean_wait_s);
      before_s.push_back(before->metrics.mean_wait_s);
    }
    if (after_s.empty()) continue;
    changes.push_back({.name = group.name,
                       .jobs = group.metrics.jobs,
                       .baseline_wait_s = estimate(before_s).mean,
                       .difference_s = paired_difference(after_s, before_s)});
  }
  return changes;
}

std::string Study::headline() const {
  Names machine = {counted(capacity.cpus, "CPU")};
  if (counts_memory) machine.push_back(grouped(capacity.mem_mb / 1024) + " GB");
  if (capacity.gpus > 0) machine.push_back(counted(capacity.gpus, "GPU"));
  const auto replicas = static_cast<std::int64_t>(runs.empty() ? 1 : runs[0].replicas.size());
  const std::string on = ", on " + counted(nodes, "node") + " (" + join(machine, ", ") + ")";
  if (synthetic && replicas > 1) {
    // Each draw has its own number of jobs.
    return (jobs_replayed ? "The later part of " : "") + counted(replicas, "draw") + " of " +
           source + on;
  }
  return (jobs_replayed ? "The last " + grouped(*jobs_replayed) + " of " : "") +
         counted(jobs, "job") + " from " + source + on +
         (replicas > 1 ? ", " + counted(replicas, "replica") : "") +
         (runs.empty() ? "" : basis_of(runs[0]));
}

bool Study::shows(Metric metric) const {
  if (metric == &Metrics::period_s) {
    return std::ranges::any_of(runs, [](const RunResult& run) {
      return run.mean(&Metrics::period_s) != run.mean(&Metrics::makespan_s);
    });
  }
  if (metric == &Metrics::user_mean_wait_s) {
    return std::ranges::any_of(runs, [](const RunResult& run) {
      return std::abs(run.mean(&Metrics::user_mean_wait_s) - run.mean(&Metrics::mean_wait_s)) >= 1;
    });
  }
  const bool may_be_moot =
      metric == &Metrics::backfilled_jobs || metric == &Metrics::preemptions ||
      metric == &Metrics::lost_cpu_hours || metric == &Metrics::unschedulable ||
      metric == &Metrics::mem_utilization || metric == &Metrics::gpu_utilization ||
      metric == &Metrics::time_limit_accuracy || metric == &Metrics::stranded_gpu_hours ||
      (metric == &Metrics::stranded_cpu_hours && !counts_memory);
  return !may_be_moot ||
         std::ranges::any_of(runs, [metric](const RunResult& run) { return run.mean(metric) > 0; });
}

}  // namespace sjp
