#include "sim/engine/priority/timed_uses.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "sim/engine/priority/fair_share.hpp"

namespace sjp::engine {

std::int64_t TimedUse::whole(double figure) {
  constexpr double largest = 4e18;
  return std::llround(std::clamp(figure, 0.0, largest));
}

void TimedUse::charge(double each_s, Seconds left_s, std::int32_t sign) {
  jobs += sign;
  rate += sign * each_s;
  left += sign * each_s * static_cast<double>(left_s);
  // Fractions need not cancel.
  if (jobs == 0) rate = left = 0;
  if (!std::exchange(is_listed, true)) all->running_.push_back(this);
  sum_up();
}

void TimedUse::sum_up() const { *amount = whole(spent + (counts_left ? left : 0)); }

TimedUses::TimedUses(const PriorityPolicy& policy, Time start_at)
    : policy_(policy),
      period_s_(std::max<Seconds>(policy.calc_period_s, 1)),
      now_(start_at),
      calculated_at_(start_at) {}

TimedUse& TimedUses::add(TimedUse use) {
  use.all = this;
  use.decays = use.decays && policy_.decay_half_life_s > 0 && policy_.decay_half_life_s < unlimited;
  use.is_refilled = is_kept(use) && (use.decays || policy_.usage_reset != UsageReset::none);
  TimedUse& added = uses_.emplace_back(use);
  if (added.is_refilled) refilled_.push_back(&added);
  return added;
}

double TimedUses::decay_over(Seconds time_s) const {
  const Seconds half_life_s = std::max<Seconds>(policy_.decay_half_life_s, 1);
  return std::exp2(-static_cast<double>(time_s) / static_cast<double>(half_life_s));
}

double TimedUses::decayed_length(Seconds time_s) const {
  return (1 - decay_over(time_s)) * static_cast<double>(policy_.decay_half_life_s) /
         std::numbers::ln2;
}

void TimedUses::run_until(Time time, bool with_decay) {
  const auto passed_s = static_cast<double>(time - now_);
  const double decayed_s = with_decay ? decayed_length(time - now_) : passed_s;
  now_ = time;
  std::erase_if(running_, [&](TimedUse* use) {
    use->left -= use->rate * passed_s;
    if (is_kept(*use)) use->spent += use->rate * (use->decays ? decayed_s : passed_s);
    use->sum_up();
    use->is_listed = use->jobs > 0;
    return !use->is_listed;
  });
}

void TimedUses::calculate(Time at) {
  if (policy_.usage_reset != UsageReset::none) {
    // Slurm notices at the first calculation of the new period.
    const Time noticed_at =
        at - ((at - last_reset(policy_.usage_reset, at)) / period_s_ * period_s_);
    if (noticed_at > calculated_at_) {
      run_until(noticed_at, false);
      for (TimedUse* use : refilled_) use->spent = 0;
      calculated_at_ = noticed_at;
    }
  }
  const double kept = decay_over(at - calculated_at_);
  for (TimedUse* use : refilled_) {
    if (use->decays) use->spent *= kept;
    use->sum_up();
  }
  run_until(at, true);
  calculated_at_ = at;
}

void TimedUses::move_to(Time time) {
  if (time <= now_) return;
  const Time due_at = time - ((time - calculated_at_) % period_s_);
  if (due_at > calculated_at_ && !refilled_.empty()) calculate(due_at);
  calculated_at_ = due_at;
  run_until(time, false);
}

void TimedUses::add_past(TimedUse& use, double each_s, Period period) const {
  if (policy_.usage_reset != UsageReset::none)
    period.since = std::max(period.since, last_reset(policy_.usage_reset, now_));
  if (!is_kept(use) || period.since >= period.until) return;
  const Seconds length_s = period.until - period.since;
  use.spent += each_s * (use.decays ? decayed_length(length_s) * decay_over(now_ - period.until)
                                    : static_cast<double>(length_s));
  use.sum_up();
}

}  // namespace sjp::engine
