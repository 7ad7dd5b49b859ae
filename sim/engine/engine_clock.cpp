// The engine's side that moves time on and runs the schedulers.
#include "sim/engine/engine.hpp"

namespace sjp::engine {

Time Engine::next_timer_at() const {
  if (!due_ends_.empty()) return now_;
  return std::min({ends_.empty() ? never : ends_.top().at,
                   eligibilities_.empty() ? never : eligibilities_.top().at, reservation_edge_at_,
                   planned_.empty() ? never : planned_.begin()->first});
}

bool Engine::awaits_a_budget() const {
  const auto awaits = [](const Lane& lane) {
    return std::ranges::none_of(lane.caps, &Cap::is_spent) &&
           std::ranges::any_of(lane.caps,
                               [](const Cap& cap) { return cap.is_budget() && cap.is_reached(); });
  };
  return accounts_.has_budgets() &&
         std::ranges::any_of(waiting_.lines(), [&](const PendingLine* line) {
           return std::ranges::any_of(line->lanes, awaits);
         });
}

Time Engine::next_event_at() const {
  if (easy_pass_is_due_) return now_;
  Time next = next_timer_at();
  if (!waiting_.empty() && (!is_easy() || options_.is_watched || accounts_.has_budgets())) {
    next = std::min(next, priorities_.next_refresh_at());
  }
  if (is_easy()) return next;
  return std::min(
      {next, cycle_timer_.quick_pass_at(), cycle_timer_.full_pass_at(), cycle_timer_.cycle_at()});
}

void Engine::move_to(Time time) {
  for (Time next = next_event_at(); next < time; next = next_event_at()) {
    begin_second(next);
    settle();
  }
  begin_second(time);
}

void Engine::begin_second(Time time) {
  if (time <= now_) return;
  if (accounts_.caps_run_time()) accounts_.move_to(time);
  new_het_jobs_.clear();
  now_ = time;
  cycle_timer_.finish(time - 1);
  if (priorities_.next_refresh_at() <= now_) refresh_priorities();
  while (!planned_.empty() && planned_.begin()->first <= now_)
    planned_.extract(planned_.begin()).mapped()();
  if (reservation_edge_at_ <= now_) {
    if (machine_.forget_ended_reservations(now_)) ++versions_.reservations;
    reservation_edge_at_ = machine_.next_reservation_edge(now_);
    ask_for_pass();
  }
  while (!eligibilities_.empty() && eligibilities_.top().at <= now_) {
    const JobSlot slot = eligibilities_.top().job;
    jobs_[slot].timer = 0;
    queue_or_park(slot);
    drop_dead_timers();
  }
  while (!ends_.empty() && ends_.top().at <= now_) {
    const Timer due = ends_.top();
    due_ends_.push_back(due);
    ends_.pop();
    // Under EASY a job that reaches its limit is gone before anything else of that second.
    if (is_easy() && jobs_[due.job].held_until == now_) finish(due.job);
    drop_dead_timers();
  }
}

void Engine::refresh_priorities() {
  priorities_.refresh(now_);
  waiting_.reorder();
  for (const JobSlot slot : updated_) {
    const EngineJob& job = jobs_[slot];
    const bool is_pending = job.phase == Phase::queued || job.phase == Phase::parked;
    if (!is_pending || job.line->key.fixed_age_s == LineKey::ages_freely) continue;
    const bool is_queued = job.phase == Phase::queued;
    if (is_queued) waiting_.remove(*job.line, job.entry);
    move_to_line(slot, {job.line->demand, job.line->key.owner}, LineKey::ages_freely);
    if (is_queued) waiting_.enqueue(*job.line, job.entry);
  }
  updated_.clear();
  if (waiting_.empty()) return;
  if (is_easy() && accounts_.has_budgets()) ask_for_pass();
  ++versions_.standings;
  cycle_timer_.note_change();
}

bool Engine::is_worth_a_pass() const {
  return does_all_work() || preemption_.has_candidates() ||
         waiting_.has_job_within(machine_.allocations().free_cpus());
}

void Engine::react() {
  if (!easy_pass_is_due_) return;
  easy_pass_is_due_ = false;
  if (!is_worth_a_pass()) return;
  easy_pass_.run(now_);
  after_pass(easy_pass_.blocked());
}

void Engine::settle() {
  // A job without run time ends in the second in which it starts, so this may go round again.
  do {
    react();
    end_due_jobs();
    if (!is_easy()) run_slurm_passes();
    if (accrual_.is_on()) admit_to_accrual();
    cycle_timer_.finish(now_);
  } while (!ends_.empty() && ends_.top().at <= now_);
}

void Engine::end_due_jobs() {
  while (!ends_.empty() && ends_.top().at <= now_) {
    due_ends_.push_back(ends_.top());
    ends_.pop();
    drop_dead_timers();
  }
  for (const Timer& due : due_ends_) {
    if (jobs_[due.job].timer == due.number) end(due.job);
    if (is_easy() || conf_.scheduler.defer) {
      ask_for_pass();
      react();
    } else {
      cycle_timer_.ask_for_pass_now(now_);
    }
  }
  due_ends_.clear();
}

void Engine::run_slurm_passes() {
  const bool is_full = cycle_timer_.full_pass_at() <= now_;
  if (is_full || cycle_timer_.quick_pass_at() <= now_) {
    if (is_full) {
      cycle_timer_.begin_full_pass();
    } else {
      cycle_timer_.begin_quick_pass(now_);
    }
    if (is_worth_a_pass()) {
      main_pass_.run(now_, is_full ? MainPass::Depth::full : MainPass::Depth::quick);
      after_pass(main_pass_.blocked());
    }
  }
  if (cycle_timer_.cycle_at() <= now_ && cycle_timer_.cycle_has_work()) {
    cycle_timer_.begin_cycle();
    backfill_.run(now_,
                  does_all_work() ? Backfill::Extent::whole_plan : Backfill::Extent::starts_only);
    waiting_.tidy();
    if (options_.is_watched && promises_ != backfill_.promises()) {
      promises_ = backfill_.promises();
      ++versions_.promises;
    }
  }
  // Time alone is a change while jobs grow old enough to reserve or to be preempted, reach into a
  // reservation, or use up their run minutes.
  const bool time_matters = now_ < last_queued_at_ + conf_.scheduler.bf_min_age_reserve_s ||
                            machine_.has_reservation_to_come(now_) ||
                            now_ < preemption_.exempt_until() ||
                            (accounts_.caps_run_time() && !ends_.empty());
  if (time_matters && !waiting_.empty()) cycle_timer_.note_change();
}

void Engine::after_pass(const std::vector<JobSlot>& blocked) {
  waiting_.tidy();
  if (!options_.is_watched) return;
  for (const JobSlot slot : unseen_) {
    EngineJob& job = jobs_[slot];
    if (job.phase == Phase::gone || job.is_seen) continue;
    job.is_seen = true;
    job.seen_at = now_;
    job.lacks_age = false;
    touch(slot);
  }
  unseen_.clear();
  if (blocked == blocked_) return;
  for (const JobSlot slot : blocked_) touch(slot);
  for (const JobSlot slot : blocked) touch(slot);
  blocked_ = blocked;
}

void Engine::ask_for_pass() {
  if (is_easy()) {
    easy_pass_is_due_ = true;
    return;
  }
  cycle_timer_.note_change();
  cycle_timer_.ask_for_timed_pass(now_);
}

void Engine::set_timer(Timers& timers, JobSlot slot, Time at) {
  jobs_[slot].timer = ++timers_set_;
  if (at < never) timers.push({.at = at, .number = timers_set_, .job = slot});
}

void Engine::drop_dead_timers() {
  for (Timers* timers : {&ends_, &eligibilities_}) {
    while (!timers->empty() && jobs_[timers->top().job].timer != timers->top().number) {
      timers->pop();
    }
  }
}

}  // namespace sjp::engine
