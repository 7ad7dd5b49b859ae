// Usage over the tree of accounts, and the fair-share factor that follows from it.
#pragma once

#include "model/slurm/scheduler_config.hpp"

namespace sjp::engine {

/// The last midnight, in UTC, at which usage was reset.
[[nodiscard]] Time last_reset(UsageReset reset, Time time);

/// A position in the tree.
using ShareHolder = std::uint32_t;

/// Times must not go back from one call to the next. The factors at a time do not depend on how
/// often they were refreshed before it, down to the last bit.
class FairShare {
 public:
  static constexpr ShareHolder root = 0;

  FairShare(const PriorityPolicy& policy, Time start_at);

  /// No shares means `Fairshare=parent`.
  ShareHolder add_account(ShareHolder parent, std::optional<std::uint32_t> shares);
  ShareHolder add_user(ShareHolder account, std::optional<std::uint32_t> shares);

  /// A job that is billed for `cpus` each second starts, or with a negative figure ends.
  void change_use(ShareHolder user, double cpus, Time now);
  /// The same for a stretch before the start.
  void add_past_use(ShareHolder user, double cpus, Period period);
  void refresh(Time at);

  /// From 0 to 1, as of the last refresh.
  [[nodiscard]] double factor(ShareHolder user) const { return holders_[user].factor; }

 private:
  struct Holder {
    ShareHolder parent = root;
    bool is_user = false;
    std::optional<std::uint32_t> shares;
    double children_shares = 0;
    /// For Fair Tree, in the order of the last refresh.
    std::vector<ShareHolder> children;

    /// A user's usage is `settled + cpus * (clock - settled_clock)`.
    double settled = 0;
    double settled_clock = 0;
    double cpus = 0;

    double usage = 0;
    double level = 0;
    double factor = 1;
  };
  struct Ranking {
    std::uint32_t rank = 0;
    std::uint32_t users_left = 0;
  };

  ShareHolder add(ShareHolder parent, bool is_user, std::optional<std::uint32_t> shares);
  /// Rather than decay the past, later seconds count for more. Only ratios of usage matter.
  double clock_at(Time time);
  void reset_if_due(Time at);
  void rank_children(ShareHolder account, bool tied, Ranking& ranking);
  void set_classic_factors();

  const PriorityPolicy& policy_;
  Time start_at_;
  Time epoch_at_;
  Time period_began_at_;
  std::uint32_t users_ = 0;
  /// A parent comes before its children.
  std::vector<Holder> holders_;
};

}  // namespace sjp::engine
