// One limit on running jobs, as it applies to one kind of job.
#pragma once

#include <map>

#include "model/slurm/job.hpp"
#include "sim/engine/priority/billing.hpp"
#include "sim/engine/priority/timed_uses.hpp"

namespace sjp::engine {

/// What the jobs under one limit hold.
struct Use {
  std::int64_t amount = 0;
  /// Of a limit on run minutes or a budget, whose amount is times seconds. It keeps `amount`.
  TimedUse* timed = nullptr;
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
  Reason reason = Reason::usage_limit;
  /// The `UsageFactor` of the job's QOS, and whether that has `UsageFactorSafe`. Only limits on
  /// time go by them.
  bool weighs_request = false;
  double usage_factor = 1;

  [[nodiscard]] bool is_reached() const { return asks > most - use->amount; }
  [[nodiscard]] bool counts_distinct_nodes() const {
    return meter.counts_nodes() && use->timed == nullptr;
  }
  [[nodiscard]] bool is_budget() const { return use->timed != nullptr && use->timed->is_budget; }
  /// It is a budget that will never again have enough for the job, unless a person acts.
  [[nodiscard]] bool is_spent() const;

  /// Sets `asks` for a job of that amount and time limit.
  void ask_for(std::int64_t amount, Seconds limit_s);

  /// A job with that much left of its limit starts, or with a `sign` of -1 ends.
  void charge(std::int64_t amount, Seconds left_s, std::int32_t sign) const {
    if (use->timed != nullptr) [[unlikely]]
      return use->timed->charge(static_cast<double>(amount) * usage_factor, left_s, sign);
    use->amount += sign * amount;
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
