// Recorded against simulated waits: how far a site can trust the model.
#pragma once

#include "sim/lab/experiments/runner.hpp"

namespace sjp {

/// Both sides count the same jobs: those with a recorded start that the simulation ran.
struct ValidationRow {
  std::string name;
  /// `group_metrics` and the makespan. The simulated ones are means over the replicas.
  Metrics recorded;
  Metrics simulated;
  /// Of the simulated mean wait.
  std::optional<double> margin_s;

  /// The simulated figure less the recorded one, as a share of that.
  [[nodiscard]] std::optional<double> deviation(Metric metric) const;
};

struct Validation {
  RunResult run;
  ValidationRow overall;
  /// By the day, in UTC, on which a job became eligible, and by its recorded partition.
  std::vector<ValidationRow> days;
  std::vector<ValidationRow> partitions;
  /// Of the jobs that waited over a minute, in the record or in the first replica: those whose wait
  /// is right to within a minute or a tenth.
  double share_close = 0;
  Names verdict;
};

/// Throws `Error` if no job of the trace can be compared.
[[nodiscard]] Validation validate(const Case& run, RunOptions options);

}  // namespace sjp
