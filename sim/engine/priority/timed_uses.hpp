// What counts against the limits on run minutes and the budgets, which changes as time passes.
#pragma once

#include <deque>

#include "model/slurm/scheduler_config.hpp"

namespace sjp::engine {

class TimedUses;

/// Amounts are of a resource, times seconds, times each job's `UsageFactor`.
struct TimedUse {
  TimedUses* all = nullptr;
  /// Where the sum of what counts is kept.
  std::int64_t* amount = nullptr;
  bool is_budget = false;
  /// Whether a job needs room for all of its time limit, and beside what is left of running jobs'.
  bool counts_request = true;
  bool counts_left = true;
  bool decays = false;
  /// Decay or a reset gives back what was spent.
  bool is_refilled = false;

  std::int32_t jobs = 0;
  /// What each second moves from `left` to `spent`.
  double rate = 0;
  double left = 0;
  double spent = 0;
  bool is_listed = false;

  /// Rounded, and kept far enough from overflow to be added to.
  [[nodiscard]] static std::int64_t whole(double figure);
  void charge(double each_s, Seconds left_s, std::int32_t sign);
  void sum_up() const;
};

class TimedUses {
 public:
  TimedUses(const PriorityPolicy& policy, Time start_at);
  TimedUses(const TimedUses&) = delete;
  TimedUses& operator=(const TimedUses&) = delete;
  ~TimedUses() = default;

  /// Its `is_refilled` is filled in.
  TimedUse& add(TimedUse use);
  /// Decay and resets come at each `PriorityCalcPeriod` from the start, as for fair-share.
  void move_to(Time time);
  /// What a job spent before now.
  void add_past(TimedUse& use, double each_s, Period period) const;

 private:
  friend TimedUse;

  /// Slurm keeps no account of usage under `priority/basic`.
  [[nodiscard]] bool is_kept(const TimedUse& use) const {
    return use.is_budget && policy_.multifactor;
  }
  [[nodiscard]] double decay_over(Seconds time_s) const;
  /// What is left at its end of a second's worth for each second of that time.
  [[nodiscard]] double decayed_length(Seconds time_s) const;
  void run_until(Time time, bool with_decay);
  void calculate(Time at);

  const PriorityPolicy& policy_;
  Seconds period_s_;
  Time now_;
  Time calculated_at_;
  std::deque<TimedUse> uses_;
  /// Those with running jobs, and some that had them until lately.
  std::vector<TimedUse*> running_;
  std::vector<TimedUse*> refilled_;
};

}  // namespace sjp::engine
