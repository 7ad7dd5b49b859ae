#include "model/leftovers.hpp"

namespace sjp {

std::vector<JobChange> undo_all(const Queue& queue, UndoScope scope, const std::string& why,
                                Time now) {
  std::vector<JobChange> changes;
  for (const Job& job : queue.jobs) {
    if (auto change = undo_job(job, scope, now)) {
      change->why = why;
      changes.push_back(*std::move(change));
    }
  }
  return changes;
}

Leftovers::Leftovers(const Queue& queue, Time now, std::string why) : why_(std::move(why)) {
  for (const Job& job : queue.jobs) {
    if (undo_job(job, UndoScope::pins_and_limits, now))
      jobs_.emplace_back(job.id, job.detail->mark);
  }
}

std::vector<JobChange> Leftovers::undo(const Queue& queue, Time now) {
  std::vector<JobChange> changes;
  std::vector<std::pair<JobId, Mark>> left;
  for (auto& [id, mark] : jobs_) {
    const Job* job = queue.find(id);
    if (job == nullptr || job->detail->mark != mark) continue;
    if (auto change = undo_job(*job, UndoScope::pins_and_limits, now)) {
      change->why = why_;
      changes.push_back(*std::move(change));
      left.emplace_back(id, std::move(mark));
    }
  }
  jobs_ = std::move(left);
  return changes;
}

}  // namespace sjp
