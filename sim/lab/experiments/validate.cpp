#include "sim/lab/experiments/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/metrics/groups.hpp"

namespace sjp {
namespace {

/// The jobs of one row, as they ran in one world.
class Waits {
 public:
  /// A job that was requeued counts as if its runs had followed one another.
  void add(const TraceJob& job, Time start_at) {
    waits_s_.push_back(static_cast<double>(std::max<Seconds>(start_at - job.eligible_at, 0)));
    first_eligible_at_ = std::min(first_eligible_at_, job.eligible_at);
    last_end_at_ = std::max(last_end_at_, start_at + job.run_s);
  }

  Metrics metrics() {
    std::ranges::sort(waits_s_);
    Metrics figures = wait_metrics(waits_s_);
    figures.makespan_s = static_cast<double>(last_end_at_ - first_eligible_at_);
    return figures;
  }

 private:
  std::vector<double> waits_s_;
  Time first_eligible_at_ = never;
  Time last_end_at_ = -never;
};

/// A day and its number, or a partition and its label. Without a grouping it is of all jobs.
using RowKey = std::pair<std::optional<Grouping>, std::int64_t>;

struct Comparison {
  /// Recorded, then simulated.
  std::map<RowKey, std::pair<Metrics, Metrics>> rows;
  double waiting_jobs = 0;
  double close_jobs = 0;
};

Comparison compare(const Trace& trace, const Schedule& schedule) {
  Comparison comparison;
  std::map<RowKey, std::pair<Waits, Waits>> waits;
  for (const ScheduledJob& ran : schedule.jobs) {
    const TraceJob& job = trace.jobs[ran.job];
    if (job.recorded_start_at == never || !is_measured(trace, ran.job)) continue;
    const Time start_at = ran.start_at - ran.earlier_run_s;
    for (const RowKey& key : {RowKey{}, RowKey{Grouping::day, job.eligible_at / day_s},
                              RowKey{Grouping::partition, job.partition}}) {
      auto& [recorded, simulated] = waits[key];
      recorded.add(job, job.recorded_start_at);
      simulated.add(job, start_at);
    }
    if (std::max(start_at, job.recorded_start_at) - job.eligible_at <= minute_s) continue;
    ++comparison.waiting_jobs;
    const Seconds allowed_s = std::max(minute_s, (job.recorded_start_at - job.eligible_at) / 10);
    if (std::abs(start_at - job.recorded_start_at) <= allowed_s) ++comparison.close_jobs;
  }
  for (auto& [key, both] : waits) {
    comparison.rows[key] = {both.first.metrics(), both.second.metrics()};
  }
  return comparison;
}

ValidationRow row_of(const RowKey& key, const std::vector<Comparison>& replicas) {
  RunResult simulated;
  for (const Comparison& replica : replicas) {
    const auto found = replica.rows.find(key);
    if (found != replica.rows.end()) simulated.replicas.push_back({found->second.second});
  }
  ValidationRow row{.recorded = replicas.front().rows.at(key).first,
                    .margin_s = simulated.figure(&Metrics::mean_wait_s).margin};
  for (const MetricInfo& info : all_metrics)
    row.simulated.*info.metric = simulated.mean(info.metric);
  return row;
}

Names verdict_on(const Validation& validation) {
  const ValidationRow& all = validation.overall;
  const double error_s = all.simulated.mean_wait_s - all.recorded.mean_wait_s;
  const std::optional<double> deviation = all.deviation(&Metrics::mean_wait_s);
  std::string finding = fmt::format("The simulated mean wait is {} against {} recorded",
                                    figure_text(all.simulated.mean_wait_s, Unit::seconds),
                                    figure_text(all.recorded.mean_wait_s, Unit::seconds));
  if (deviation) {
    finding += fmt::format(", {} {}", figure_text(std::abs(*deviation), Unit::share),
                           error_s < 0 ? "lower" : "higher");
  }
  finding +=
      fmt::format("; {:.0f}% of the jobs that waited are right to within a minute or a tenth.",
                  100 * validation.share_close);
  if (all.recorded.mean_wait_s < minute_s && all.simulated.mean_wait_s < minute_s) {
    return {finding, "Jobs hardly waited, so this period says little: try a busier one."};
  }
  if (deviation && std::abs(*deviation) <= 0.1) {
    const double given = validation.run.given_wait_share.value_or(0);
    if (given <= 0.1) return {finding, "The model fits this period."};
    return {finding, fmt::format("The replay fits this period once it is given the {:.0f}% of the "
                                 "wait that nothing explains: sjpsim why has a guess at that.",
                                 100 * given)};
  }
  // One more run would fall within this of the replicas' mean, 19 times in 20.
  const double replicas = static_cast<double>(validation.run.replicas.size());
  if (all.margin_s && std::abs(error_s) <= *all.margin_s * std::sqrt(replicas + 1)) {
    return {finding,
            "The replicas differ as much among themselves, so that may be chance: trust "
            "comparisons between policies more than the waits themselves."};
  }
  if (deviation && std::abs(*deviation) <= 0.25) {
    return {finding,
            all.margin_s
                ? "That is more than the replicas differ by, so it is not chance: the model "
                  "misses something here. Trust large differences between policies only."
                : "One replay cannot tell whether that is chance: --seeds 10 can."};
  }
  return {finding, error_s < 0 ? "The model misses something that held jobs back, such as down "
                                 "nodes, reservations, limits or jobs from before the trace: do "
                                 "not trust its waits here."
                               : "The model holds jobs back more than the site did: check that the "
                                 "slurm.conf and limits are those of the period."};
}

}  // namespace

std::optional<double> ValidationRow::deviation(Metric metric) const {
  if (recorded.*metric <= 0) return std::nullopt;
  return simulated.*metric / recorded.*metric - 1;
}

Validation validate(const Case& run, RunOptions options) {
  const Trace* trace = run.workload.recorded.get();
  const auto has_start = [](const TraceJob& job) { return job.recorded_start_at != never; };
  if (trace == nullptr || std::ranges::none_of(trace->jobs, has_start)) {
    throw Error("the trace has no start times to compare with: add Start to sacct's --format");
  }
  std::vector<Comparison> replicas(options.replicas);
  options.inspect = [&replicas](const Replay& replay) {
    replicas[replay.replica] = compare(*replay.scenario.trace, replay.schedule);
  };
  Validation validation{.run = run_cases({run}, options).front()};
  if (replicas.front().rows.empty())
    throw Error("no job with a start time can run on this machine");

  for (const auto& [key, figures] : replicas.front().rows) {
    const auto [grouping, which] = key;
    ValidationRow row = row_of(key, replicas);
    if (!grouping) {
      (validation.overall = row).name = "all";
    } else if (grouping == Grouping::day) {
      validation.days.emplace_back(row).name = day_name(which, *trace);
    } else {
      validation.partitions.emplace_back(row).name =
          which == 0 ? "not stated" : trace->text(static_cast<Label>(which));
    }
  }
  const Comparison& first = replicas.front();
  validation.share_close = first.waiting_jobs > 0 ? first.close_jobs / first.waiting_jobs : 1;
  validation.verdict = verdict_on(validation);
  if (trace->is_partial) {
    validation.verdict.back() =
        "The capture is partial, so this says nothing of how well the model suits the site.";
  }
  return validation;
}

}  // namespace sjp
