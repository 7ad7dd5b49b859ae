// The engine's side that ends, requeues, suspends and resumes the victims of preemption.
#include <algorithm>

#include "sim/engine/engine.hpp"

namespace sjp::engine {

Preempted Engine::preempt_for(const Cursor& cursor, NodeRule rule, const UsableNodes& room,
                              bool backfilled) {
  const Preemption::Plan plan =
      preemption_.plan(*cursor.line->key.owner, *cursor.lane->option, rule, room, now_);
  if (plan.victims.empty()) return {};
  bool must_wait = false;
  for (Preemptable* victim : plan.victims) {
    if (victim->mode == PreemptMode::suspend) continue;
    doom(*victim);
    must_wait = true;
  }
  if (must_wait) return {.awaited = plan.shares};
  suspend_for(plan, room, planned_end(now_, cursor.entry().limit_s));
  start(cursor, *cursor.lane, plan.shares, backfilled);
  return {.has_started = true};
}

void Engine::doom(Preemptable& victim) {
  EngineJob& job = jobs_[victim.job];
  if (std::exchange(victim.is_doomed, true) || job.end_at <= now_ + victim.grace_s) return;
  job.fate = victim.mode;
  job.end_at = now_ + victim.grace_s;
  ++doomed_;
  set_timer(ends_, victim.job, job.end_at);
  drop_dead_timers();
}

void Engine::suspend_for(const Preemption::Plan& plan, const UsableNodes& room, Time until) {
  std::map<NodeIndex, std::int32_t> lacking;
  for (const auto& [node, held] : plan.shares) lacking[node] = held.cpus - room.free[node].cpus;
  for (Preemptable* victim : plan.victims) {
    const std::vector<NodeAllocation> before = victim->shares;
    for (auto& [node, held] : victim->shares) {
      const std::int32_t taken = std::clamp(lacking[node], 0, held.cpus);
      lacking[node] -= taken;
      held.cpus -= taken;
    }
    if (victim->shares == before) continue;
    EngineJob& job = jobs_[victim->job];
    release(victim->job);
    auto kept = std::ranges::find(suspended_, victim->job, &Suspended::job);
    if (kept == suspended_.end()) {
      kept =
          suspended_.insert(kept, {victim->job, before, job.end_at - now_, job.held_until - now_});
      job.timer = 0;
      for (Observer* observer : observers_) observer->preempted(victim->job, PreemptMode::suspend);
    }
    job.held_until = std::max(job.held_until, until + kept->limit_left_s);
    hold(victim->job, victim->shares);
  }
  drop_dead_timers();
}

void Engine::hand_back_to_suspended() {
  for (std::size_t at = 0; at < suspended_.size();) {
    const Suspended one = suspended_[at];
    EngineJob& job = jobs_[one.job];
    std::vector<NodeAllocation>& shares = preemption_.find(one.job).shares;
    for (std::size_t part = 0; part < shares.size(); ++part) {
      auto& [node, held] = shares[part];
      held.cpus =
          std::min(one.whole[part].held.cpus, held.cpus + machine_.allocations().free()[node].cpus);
    }
    release(one.job);
    if (shares == one.whole) {
      suspended_.erase(suspended_.begin() + static_cast<std::ptrdiff_t>(at));
      job.end_at = std::min(now_ + one.run_left_s, never);
      job.held_until = now_ + one.limit_left_s;
      set_timer(ends_, one.job, job.end_at);
      for (Observer* observer : observers_) observer->resumed(one.job, job.end_at);
    } else {
      ++at;
    }
    hold(one.job, shares);
  }
}

void Engine::end(JobSlot slot) {
  const EngineJob& job = jobs_[slot];
  const PreemptMode fate = job.fate;
  if (fate != PreemptMode::off) {
    for (Observer* observer : observers_) observer->preempted(slot, fate);
  }
  if (fate == PreemptMode::requeue) {
    requeue(slot, {job.line->demand, job.line->key.owner}, now_ + requeue_delay_s);
  } else {
    finish(slot);
  }
  if (!suspended_.empty()) hand_back_to_suspended();
}

}  // namespace sjp::engine
