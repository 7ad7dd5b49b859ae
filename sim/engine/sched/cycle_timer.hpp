// When slurmctld's schedulers run.
#pragma once

#include <algorithm>

#include "model/slurm/scheduler_config.hpp"

namespace sjp::engine {

/// The full pass and the backfill cycle come at fixed intervals from the start. Like Slurm's, a
/// cycle does nothing unless something has changed since the one before.
class CycleTimer {
 public:
  CycleTimer(const SchedulerPolicy& policy, Time start_at, bool skips_idle)
      : policy_(policy),
        start_at_(start_at),
        skips_idle_(skips_idle),
        done_until_(start_at - 1),
        last_timed_pass_at_(start_at - policy.batch_sched_delay_s) {}

  void note_change() { full_has_work_ = cycle_has_work_ = true; }
  /// A job's end starts a pass at once.
  void ask_for_pass_now(Time now) { prompt_pass_at_ = now; }
  /// A submission or an update waits until `batch_sched_delay` after the last timed pass.
  void ask_for_timed_pass(Time now);

  [[nodiscard]] Time quick_pass_at() const {
    return policy_.sched_interval_s > 0 ? std::min(prompt_pass_at_, timed_pass_at_) : never;
  }
  [[nodiscard]] Time full_pass_at() const;
  [[nodiscard]] Time cycle_at() const;
  [[nodiscard]] bool cycle_has_work() const { return cycle_has_work_; }

  void begin_quick_pass(Time now);
  void begin_full_pass();
  void begin_cycle() { cycle_has_work_ = false; }
  /// No interval up to and including `time` comes round again.
  void finish(Time time) { done_until_ = std::max(done_until_, time); }

 private:
  [[nodiscard]] Time next_tick(Seconds interval_s) const;

  const SchedulerPolicy& policy_;
  Time start_at_;
  bool skips_idle_;
  Time done_until_;
  Time last_timed_pass_at_;
  Time prompt_pass_at_ = never;
  Time timed_pass_at_ = never;
  bool full_has_work_ = false;
  bool cycle_has_work_ = false;
};

}  // namespace sjp::engine
