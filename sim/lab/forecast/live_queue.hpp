// The queue of a live cluster, as a state to run forward.
#pragma once

#include "model/slurm/snapshot.hpp"
#include "sim/lab/forecast/forward_run.hpp"

namespace sjp {

struct LiveQueue {
  struct Pending {
    /// With its task, also where that is still in its array's record.
    JobId id;
    const Job* job = nullptr;
  };

  /// It points into the snapshot.
  QueueState state;
  /// Parallel to the state's: each pending job and each listed array task.
  std::vector<Pending> pending;
};

/// With the licences that the job names and the cluster is known to have.
[[nodiscard]] Request counted_request(const JobDetail& detail, const Cluster& cluster);

/// Each job has Slurm's own priority. One for which `is_barred` holds never starts.
[[nodiscard]] LiveQueue live_queue(const Snapshot& snapshot, Time now, ForwardRun& runs,
                                   const std::function<bool(const Job&)>& is_barred);

/// The same queue for runs under other priorities. What the policy in force does not explain of a
/// job's priority is taken for its fair-share, as far as that goes, and else is carried along.
[[nodiscard]] QueueState under_other_policy(const LiveQueue& queue, const Snapshot& snapshot,
                                            const PriorityPolicy& in_force,
                                            const PriorityPolicy& tried, ForwardRun& runs);

}  // namespace sjp
