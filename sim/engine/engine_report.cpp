// The engine's side that tells what squeue and sprio would.
#include "sim/engine/engine.hpp"

namespace sjp::engine {

std::vector<std::pair<JobSlot, std::uint32_t>> Engine::pending_jobs() const {
  std::vector<std::pair<JobSlot, std::uint32_t>> pending;
  for (JobSlot slot = 0; slot < jobs_.size(); ++slot) {
    const Phase phase = jobs_[slot].phase;
    if (phase == Phase::parked || phase == Phase::queued) {
      pending.emplace_back(slot, jobs_[slot].tag);
    }
  }
  return pending;
}

Reason Engine::reason(JobSlot slot) const {
  const EngineJob& job = jobs_[slot];
  const std::vector<Lane>& lanes = job.line->lanes;
  if (job.phase == Phase::running) return Reason::none;
  if (job.eligible_at == never) return Reason::held;
  if (job.eligible_at > now_) return Reason::begin_time;
  if (options_.is_watched && !job.is_seen) return Reason::none;
  if (lanes.empty()) {
    const DenyReason denial = job.line->demand->denial;
    if (denial == DenyReason::job_limit) return Reason::usage_limit;
    return denial >= DenyReason::features ? Reason::bad_constraints : Reason::other;
  }
  if (std::ranges::all_of(lanes, &Lane::is_capped)) {
    return lanes[0].capping_reason();
  }
  if (!machine_.available().contains_all(lanes[0].shape().required)) {
    return Reason::node_unavailable;
  }
  return std::ranges::count(blocked_, slot) > 0 ? Reason::resources : Reason::priority;
}

std::uint32_t Engine::priority(JobSlot slot) const {
  const EngineJob& job = jobs_[slot];
  if (job.phase == Phase::running) return job.start_priority;
  const PendingLine& line = *job.line;
  if (job.eligible_at == never) return 0;
  if (line.lanes.empty()) return line.demand->denial >= DenyReason::features ? 0 : 1;
  return waiting_.priority(line, waiting_.ageless_priority(line, line.lanes[0]), job.entry);
}

std::vector<Promise> Engine::promises() const {
  std::vector<Promise> kept = promises_;
  std::erase_if(kept, [this](const Promise& promise) {
    const EngineJob& job = jobs_[promise.job];
    return job.phase != Phase::queued || job.entry.order != promise.order;
  });
  return kept;
}

}  // namespace sjp::engine
