// One limit on running jobs, as it applies to one kind of job.
#pragma once

#include <map>

#include "model/slurm/job.hpp"
#include "sim/engine/priority/billing.hpp"

namespace sjp::engine {

/// What the running jobs under one limit hold.
struct Use {
  std::int64_t amount = 0;
  /// Of a limit on run minutes, whose amount is times the seconds left: what each second takes off.
  std::int64_t rate = 0;
  /// Of a limit on nodes, which counts each node once: the jobs on each.
  std::map<NodeIndex, std::int32_t> jobs_on;
};

struct Cap {
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  Use* use = nullptr;
  std::int64_t most = none;
  /// What the job is expected to add.
  std::int64_t asks = 1;
  Meter meter;
  bool is_on_run_time = false;
  Reason reason = Reason::usage_limit;

  [[nodiscard]] bool is_reached() const { return asks > most - use->amount; }
  [[nodiscard]] bool counts_distinct_nodes() const {
    return meter.counts_nodes() && !is_on_run_time;
  }

  /// A job with that much left of its limit starts, or with a `sign` of -1 ends.
  void charge(std::int64_t amount, Seconds left_s, std::int32_t sign) const {
    use->amount += sign * amount * (is_on_run_time ? left_s : 1);
    use->rate += sign * amount;
  }

  void charge_nodes(std::span<const NodeAllocation> shares, std::int32_t sign) const {
    for (const NodeAllocation& share : shares) {
      use->jobs_on[share.node] += sign;
      if (use->jobs_on[share.node] == 0) use->jobs_on.erase(share.node);
    }
    use->amount = std::ssize(use->jobs_on);
  }
};

}  // namespace sjp::engine
