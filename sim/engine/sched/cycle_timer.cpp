#include "sim/engine/sched/cycle_timer.hpp"

namespace sjp::engine {

Time CycleTimer::next_tick(Seconds interval_s) const {
  if (interval_s <= 0) return never;
  return start_at_ + ((done_until_ - start_at_ + interval_s) / interval_s * interval_s);
}

void CycleTimer::ask_for_timed_pass(Time now) {
  Time last_at = last_timed_pass_at_;
  if (policy_.sched_interval_s > 0 && done_until_ >= start_at_) {
    last_at = std::max(last_at, next_tick(policy_.sched_interval_s) - policy_.sched_interval_s);
  }
  timed_pass_at_ = std::min(timed_pass_at_, std::max(now, last_at + policy_.batch_sched_delay_s));
}

Time CycleTimer::full_pass_at() const {
  return full_has_work_ || !skips_idle_ ? next_tick(policy_.sched_interval_s) : never;
}

Time CycleTimer::cycle_at() const {
  if (!policy_.backfill) return never;
  return cycle_has_work_ || !skips_idle_ ? next_tick(policy_.bf_interval_s) : never;
}

void CycleTimer::begin_quick_pass(Time now) {
  prompt_pass_at_ = never;
  if (timed_pass_at_ > now) return;
  timed_pass_at_ = never;
  last_timed_pass_at_ = now;
}

void CycleTimer::begin_full_pass() {
  prompt_pass_at_ = never;
  timed_pass_at_ = never;
  full_has_work_ = false;
}

}  // namespace sjp::engine
