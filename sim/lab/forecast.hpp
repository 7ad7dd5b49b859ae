// Runs a live queue forward, with every job taking its whole time limit and none arriving.
#pragma once

#include <functional>

#include "model/slurm/scheduler_config.hpp"
#include "model/slurm/snapshot.hpp"

namespace sjp {

struct ForecastQuestion {
  Snapshot snapshot;
  Time now = 0;
  /// The policy that gave the snapshot's priorities. What it cannot explain of each, such as past
  /// usage and nice, is carried along unchanged.
  PriorityPolicy priority_in_force;
  /// The policy to run under.
  PriorityPolicy priority;
  SchedulerPolicy scheduler;
  /// Asked at each step. Once it says so, the jobs that still wait get no start.
  std::function<bool()> gives_up;
};

struct ForecastStart {
  JobId id;
  /// `never` for a job that is held, waits for another, or can run nowhere.
  Time start_at = never;
  /// Under the policy asked about, at `now`.
  std::uint32_t priority = 0;
  std::string partition;
  std::vector<NodeAllocation> shares;
};

/// One entry for each pending job and each listed array task, in ascending order of id.
[[nodiscard]] std::vector<ForecastStart> forecast(const ForecastQuestion& question);

}  // namespace sjp
