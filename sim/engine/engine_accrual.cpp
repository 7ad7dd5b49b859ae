// The engine's side that says from when each pending job gains age.
#include "sim/engine/engine.hpp"

namespace sjp::engine {

void Engine::set_rank(EngineJob& job) const {
  job.entry.rank_at = priorities_.weighs_age() ? job.entry.accrues_from : 0;
  if (job.admitted_at != 0) job.entry.rank_at = std::max(job.entry.rank_at, job.admitted_at);
}

void Engine::stop_accruing(JobSlot slot) {
  if (!accrual_.is_on()) return;
  accrual_.leave(slot);
  jobs_[slot].admitted_at = 0;
}

void Engine::admit_to_accrual() {
  while (const std::optional<JobSlot> slot = accrual_.admit_next()) {
    EngineJob& job = jobs_[*slot];
    const bool is_queued = job.phase == Phase::queued;
    if (is_queued) waiting_.remove(*job.line, job.entry);
    job.admitted_at = now_;
    set_rank(job);
    if (is_queued) waiting_.enqueue(*job.line, job.entry);
    cycle_timer_.note_change();
  }
}

}  // namespace sjp::engine
