// Searches for settings on the earlier part of a trace, and judges them on the later part.
#pragma once

#include "sim/lab/experiments/search.hpp"

namespace sjp {

struct TuneOptions {
  bool priority = false;
  bool backfill = false;
  /// What to lower: the geometric mean of these.
  std::vector<Metric> objective = {&Metrics::mean_wait_s, &Metrics::work_weighted_wait_s};
  double search_share = 0.6;
  std::size_t rounds = 3;
  std::size_t search_replicas = 3;
  std::size_t judge_replicas = 10;
};

struct Tuning {
  /// What the search chose, whatever the later part made of it.
  Change settings;
  std::size_t candidates = 0;
  /// On the later part, from the least change to the most: `today` first and `tuned` last.
  std::vector<Case> finalists;

  /// The finalist to adopt. One displaces an earlier one only by a real gain.
  std::size_t advised = 0;
  Names verdict;
};

/// The inputs are today's set-up. The search sees no job of the later part.
[[nodiscard]] Tuning search(const Inputs& inputs, const TuneOptions& options,
                            const BatchRunner& run_batch);

/// Fills in the advice and the verdict, from the runs of the finalists.
void judge(const std::vector<RunResult>& runs, const TuneOptions& options, Tuning& tuning);

}  // namespace sjp
