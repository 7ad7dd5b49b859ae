// What the table takes from the queue, which is read less often than the nodes.
#pragma once

#include "model/room/running_jobs.hpp"

namespace sjp {

struct QueueSummary {
  /// What it was worked out from.
  std::shared_ptr<const Cluster> cluster;
  std::shared_ptr<const Accounting> accounting;
  std::shared_ptr<const Queue> queue;

  RunningJobs running;
  /// Rule `claims`: pending jobs that are tied to one node.
  std::vector<std::pair<const Job*, NodeAllocation>> claims;
  /// Empty if no rule asks.
  std::vector<Time> busy_until;
  std::vector<CapUse> cap_use;
  std::vector<Booking> plans;
  std::vector<Submitted> submitted;
  std::vector<ShapeDemand> shapes;
  double wide_share = 0;
};

/// `previous` may be null, and is otherwise of the same site.
[[nodiscard]] QueueSummary summarize_queue(const Snapshot& snapshot, const Site& site,
                                           const QueueSummary* previous, Learning learning);

/// Pending or running under the twin of its QOS.
[[nodiscard]] bool is_on_loan(const Job& job);

/// What a job is charged while it is tied to one node, and waits only for room there.
[[nodiscard]] std::optional<NodeAllocation> claim_of(const Job& job, const Site& site);

}  // namespace sjp
