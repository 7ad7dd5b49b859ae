// `priority/multifactor` and `priority/basic`. No priority is stored: each is worked out when it is
// needed, as of the last `PriorityCalcPeriod`, so that a refresh costs nothing for each job.
#pragma once

#include "model/slurm/shape.hpp"
#include "sim/engine/priority/accounts.hpp"

namespace sjp::engine {

/// The weighted job size, partition and TRES factors.
[[nodiscard]] double request_priority(const SlurmConf& conf, PartitionIndex partition,
                                      const Shape& shape, Seconds limit_s);

class Priorities {
 public:
  Priorities(const PriorityPolicy& policy, const Accounting& accounting, Time start_at);

  [[nodiscard]] FairShare& fair_share() { return fair_share_; }
  [[nodiscard]] bool is_multifactor() const { return policy_.multifactor; }
  [[nodiscard]] bool weighs_age() const { return policy_.multifactor && policy_.weight_age > 0; }
  [[nodiscard]] bool weighs_usage() const {
    return policy_.multifactor && policy_.weight_fairshare > 0;
  }

  [[nodiscard]] Time refreshed_at() const { return refreshed_at_; }
  /// `never` if priorities do not change with time.
  [[nodiscard]] Time next_refresh_at() const { return next_refresh_at_; }
  /// Makes the last refresh that is due by `now`. No use may have changed since it fell due.
  void refresh(Time now);

  /// The weighted fair-share and QOS factors.
  [[nodiscard]] double of_owner(const Owner& owner, ShareHolder holder) const {
    return (policy_.weight_fairshare * fair_share_.factor(holder)) +
           (owner.qos != nullptr ? qos_weight_ * owner.qos->priority : 0);
  }

  /// `others` is the sum of all weighted factors but age, and `order` counts submissions.
  [[nodiscard]] std::uint32_t total(double others, Seconds age_s, std::uint32_t order) const {
    constexpr std::uint32_t first_basic = 0xfffeffff;
    constexpr double highest = std::numeric_limits<std::uint32_t>::max();
    if (!policy_.multifactor) return first_basic - order;
    const double age = age_s >= policy_.max_age_s
                           ? policy_.weight_age
                           : static_cast<double>(std::max<Seconds>(age_s, 0)) * weight_per_second_;
    return static_cast<std::uint32_t>(std::clamp(others + age, 1.0, highest));
  }

 private:
  const PriorityPolicy& policy_;
  FairShare fair_share_;
  double qos_weight_ = 0;
  double weight_per_second_ = 0;
  Time refreshed_at_;
  Time next_refresh_at_ = never;
};

}  // namespace sjp::engine
