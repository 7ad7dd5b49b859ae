// The outcome of an experiment: several runs, each replayed as often as the others.
#pragma once

#include <map>

#include "model/study/run_metrics.hpp"
#include "model/study/statistics.hpp"

namespace sjp {

struct RunResult {
  /// What sets it apart from the other runs, for people and as `KEY=VALUE`.
  std::string label;
  Names settings;
  std::string scheduler;
  std::string placement;
  bool backfill = true;
  /// The replicas at one position in two runs had the same jobs.
  std::vector<Measurement> replicas;
  /// It is what really happened, and no replay.
  bool is_record = false;
  /// Of the recorded waiting, what the replay was given since nothing explains it. Nothing for jobs
  /// without a record.
  std::optional<double> given_wait_share;

  [[nodiscard]] std::vector<double> samples(Metric metric) const;
  [[nodiscard]] Estimate figure(Metric metric) const;
  [[nodiscard]] double mean(Metric metric) const { return figure(metric).mean; }
  /// As a share of the baseline's figure; nothing if that is zero.
  [[nodiscard]] std::optional<RelativeChange> change_from(const RunResult& baseline,
                                                          Metric metric) const;
  [[nodiscard]] RelativeChange change_or_none(const RunResult& baseline, Metric metric) const {
    return change_from(baseline, metric).value_or(RelativeChange{});
  }
  /// The mean of the replicas.
  [[nodiscard]] Coverage coverage() const;
  [[nodiscard]] Why why() const;
  /// No site can have it: it shows what is left to win.
  [[nodiscard]] bool is_reference() const { return placement == "pooled"; }
};

/// Each group's figures as means over the replicas that have it. Accounts and users come by falling
/// number of jobs, and the others in their own order.
[[nodiscard]] std::vector<GroupMetrics> mean_groups(const RunResult& run, Grouping grouping);

struct GroupChange {
  std::string name;
  double jobs = 0;
  double baseline_wait_s = 0;
  /// In mean wait.
  Estimate difference_s;
};

/// Who gains and who loses, in the order of `mean_groups`.
[[nodiscard]] std::vector<GroupChange> group_changes(const RunResult& run,
                                                     const RunResult& baseline, Grouping grouping);

struct Study {
  /// Where the jobs came from, such as `synthetic slim-fat workload`.
  std::string source;
  bool synthetic = false;
  std::int64_t rows = 0;
  std::int64_t jobs = 0;
  std::map<std::string, std::int64_t> skipped;
  /// Set if the runs had only the last so many.
  std::optional<std::int64_t> jobs_replayed;

  /// Of the first run, whatever the nodes' state.
  std::int64_t nodes = 0;
  Tres capacity;
  bool counts_memory = true;

  /// The first is the baseline.
  std::vector<RunResult> runs;
  /// What the figures mean, a sentence to an entry.
  Names verdict;
  Names warnings;

  /// The jobs, the machine and the number of replicas, in one line.
  [[nodiscard]] std::string headline() const;
  /// False for a figure that says nothing here, such as GPU use on a machine without GPUs.
  [[nodiscard]] bool shows(Metric metric) const;
};

}  // namespace sjp
