// Runs the replicas of several cases, on all cores.
#pragma once

#include <functional>

#include "model/study/study.hpp"
#include "sim/lab/change/cases.hpp"
#include "sim/lab/metrics/measure.hpp"
#include "sim/replay/simulate.hpp"

namespace sjp {

/// One replica of one case, just finished.
struct Replay {
  std::size_t case_index;
  /// It counts from the first of this batch.
  std::size_t replica;
  const Scenario& scenario;
  const Schedule& schedule;
};

/// Any thread may call the two functions, and several at once.
struct RunOptions {
  std::size_t replicas = 1;
  /// The number of the first of them.
  std::size_t first_replica = 0;
  /// The most. There are never more than the CPUs and the memory that this process may use allow.
  std::size_t threads = 0;
  MetricOptions metrics;
  std::function<void(std::int64_t done, std::int64_t total)> progress;
  /// The only chance to see a schedule: none is kept.
  std::function<void(const Replay&)> inspect;
};

/// The result does not depend on the number of threads.
[[nodiscard]] std::vector<RunResult> run_cases(const std::vector<Case>& cases,
                                               const RunOptions& options);

/// The pieces of `run_cases`, for a caller that spreads the work itself.
[[nodiscard]] RunResult unmeasured(const Case& run, std::size_t replicas);
[[nodiscard]] Measurement run_replica(const Case& run, std::size_t replica,
                                      const MetricOptions& metrics);

}  // namespace sjp
