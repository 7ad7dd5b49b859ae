#include "sim/engine/priority/fair_share.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numbers>
#include <tuple>

namespace sjp::engine {
namespace {

/// The clock is set back this often, before its growth costs precision.
constexpr std::int64_t half_lives_in_epoch = 16;

}  // namespace

Time last_reset(UsageReset reset, Time time) {
  namespace chrono = std::chrono;
  chrono::sys_days day = chrono::floor<chrono::days>(chrono::sys_seconds(chrono::seconds(time)));
  if (reset == UsageReset::weekly) day -= chrono::weekday(day) - chrono::Sunday;
  if (reset >= UsageReset::monthly) {
    const chrono::year_month_day date(day);
    unsigned month = static_cast<unsigned>(date.month());
    if (reset == UsageReset::quarterly) month -= (month - 1) % 3;
    if (reset == UsageReset::yearly) month = 1;
    day = date.year() / chrono::month(month) / 1;
  }
  return day.time_since_epoch().count() * day_s;
}

FairShare::FairShare(const PriorityPolicy& policy, Time start_at)
    : policy_(policy),
      start_at_(start_at),
      epoch_at_(start_at),
      period_began_at_(start_at),
      holders_(1) {}

ShareHolder FairShare::add(ShareHolder parent, bool is_user, std::optional<std::uint32_t> shares) {
  const auto added = static_cast<ShareHolder>(holders_.size());
  holders_.push_back({.parent = parent, .is_user = is_user, .shares = shares});
  holders_[parent].children.push_back(added);
  holders_[parent].children_shares += shares.value_or(0);
  return added;
}

ShareHolder FairShare::add_account(ShareHolder parent, std::optional<std::uint32_t> shares) {
  // An account without shares of its own hands its children to its parent.
  return shares ? add(parent, false, shares) : parent;
}

ShareHolder FairShare::add_user(ShareHolder account, std::optional<std::uint32_t> shares) {
  ++users_;
  return add(account, true, shares);
}

double FairShare::clock_at(Time time) {
  const Seconds half_life_s = policy_.decay_half_life_s;
  if (half_life_s <= 0 || half_life_s >= unlimited) return static_cast<double>(time - epoch_at_);
  const double rate = std::numbers::ln2 / static_cast<double>(half_life_s);
  const auto clock_after = [rate](Seconds seconds) {
    return std::expm1(rate * static_cast<double>(seconds)) / rate;
  };
  const Seconds epoch_s = half_lives_in_epoch * half_life_s;
  for (; time - epoch_at_ >= epoch_s; epoch_at_ += epoch_s) {
    const double clock = clock_after(epoch_s);
    for (Holder& holder : holders_) {
      const double usage = holder.settled + (holder.cpus * (clock - holder.settled_clock));
      holder.settled = std::ldexp(usage, -half_lives_in_epoch);
      holder.settled_clock = 0;
    }
  }
  return clock_after(time - epoch_at_);
}

void FairShare::change_use(ShareHolder user, double cpus, Time now) {
  // What adding and taking away the same fractions can leave behind.
  constexpr double rounding_error = 1e-6;
  const double clock = clock_at(now);
  Holder& holder = holders_[user];
  holder.settled += holder.cpus * (clock - holder.settled_clock);
  holder.settled_clock = clock;
  holder.cpus += cpus;
  if (holder.cpus < rounding_error) holder.cpus = 0;
}

void FairShare::add_past_use(ShareHolder user, double cpus, Period period) {
  if (policy_.usage_reset != UsageReset::none)
    period.since = std::max(period.since, last_reset(policy_.usage_reset, start_at_));
  if (period.since < period.until)
    holders_[user].settled += cpus * (clock_at(period.until) - clock_at(period.since));
}

void FairShare::reset_if_due(Time at) {
  if (policy_.usage_reset == UsageReset::none) return;
  const Time began_at = last_reset(policy_.usage_reset, at);
  if (began_at <= period_began_at_) return;
  period_began_at_ = began_at;
  // Slurm notices at the first calculation of the new period.
  const Seconds period_s = std::max<Seconds>(policy_.calc_period_s, 1);
  const Time noticed_at = began_at + ((period_s - ((began_at - start_at_) % period_s)) % period_s);
  const double clock = clock_at(std::min(noticed_at, at));
  for (Holder& holder : holders_) {
    holder.settled = 0;
    holder.settled_clock = clock;
  }
}

void FairShare::refresh(Time at) {
  reset_if_due(at);
  const double clock = clock_at(at);
  for (Holder& holder : holders_) {
    holder.usage = holder.settled + (holder.cpus * (clock - holder.settled_clock));
  }
  for (std::size_t child = holders_.size() - 1; child != root; --child) {
    holders_[holders_[child].parent].usage += holders_[child].usage;
  }
  if (policy_.fair_tree) {
    Ranking ranking = {.rank = users_, .users_left = users_};
    rank_children(root, false, ranking);
  } else {
    set_classic_factors();
  }
}

void FairShare::rank_children(ShareHolder account, bool tied, Ranking& ranking) {
  constexpr double unused = std::numeric_limits<double>::infinity();
  Holder& parent = holders_[account];
  std::vector<ShareHolder>& children = parent.children;
  // Siblings have the same parent, so shares over usage orders them as the normalised figures do.
  for (const ShareHolder child : children) {
    Holder& holder = holders_[child];
    holder.level = holder.shares && holder.usage > 0 ? *holder.shares / holder.usage : unused;
    if (holder.shares == 0U) holder.level = 0;
  }
  const auto rank = [this](ShareHolder child) {
    return std::tuple(-holders_[child].level, !holders_[child].is_user, child);
  };
  // An insertion sort, since the order seldom changes between refreshes.
  for (auto next = children.begin(); next != children.end(); ++next) {
    if (next == children.begin() || rank(*(next - 1)) < rank(*next)) continue;
    const auto place = std::ranges::upper_bound(children.begin(), next, rank(*next), {}, rank);
    std::rotate(place, next, next + 1);
  }
  for (std::size_t at = 0; at < children.size(); ++at) {
    Holder& holder = holders_[children[at]];
    if (at > 0) tied = holder.level == holders_[children[at - 1]].level;
    if (!holder.is_user) {
      rank_children(children[at], tied, ranking);
      continue;
    }
    if (!tied) ranking.rank = ranking.users_left;
    holder.factor = static_cast<double>(ranking.rank) / users_;
    --ranking.users_left;
  }
}

void FairShare::set_classic_factors() {
  const double all_usage = holders_[root].usage;
  // From the root down, `usage` becomes the effective usage and `level` the share of the whole.
  holders_[root].level = 1;
  for (std::size_t child = 1; child < holders_.size(); ++child) {
    Holder& holder = holders_[child];
    const Holder& parent = holders_[holder.parent];
    const double own = all_usage > 0 ? holder.usage / all_usage : 0;
    double part = 1;
    if (holder.shares) part = *holder.shares / std::max(parent.children_shares, 1.0);
    holder.level = parent.level * part;
    holder.usage = holder.parent == root ? own : own + ((parent.usage - own) * part);
    if (!holder.is_user) continue;
    const double shares_used = holder.usage / holder.level / policy_.dampening_factor;
    holder.factor = holder.level > 0 ? std::exp2(-shares_used) : 0;
  }
}

}  // namespace sjp::engine
