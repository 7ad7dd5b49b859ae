#include "model/edit/rollback.hpp"

#include <algorithm>

#include "model/edit/job_edit.hpp"
#include "model/util/strings.hpp"

namespace sjp {

namespace {

/// The rest of a rollback goes by the job as it will be without its loan.
Job without_loan(Job job) {
  JobEdit edit(job);
  edit.end_loan();
  JobDetail detail = *job.detail;
  detail.request.qos = edit.fields.qos;
  detail.request.partitions = edit.fields.partitions;
  detail.mark = edit.mark;
  job.detail = std::make_shared<const JobDetail>(std::move(detail));
  return job;
}

}  // namespace

std::optional<JobChange> undo_job(const Job& queued, UndoScope scope, Time now) {
  if (queued.state != JobState::pending || queued.detail->mark.empty()) return std::nullopt;
  const Job job = queued.detail->mark.qos ? without_loan(queued) : queued;
  JobEdit edit(job);
  Names undone;
  ChangeKind kind = ChangeKind::undo;

  if (queued.detail->mark.qos) {
    undone.push_back("back to QOS " + edit.fields.qos);
    kind = ChangeKind::unflex;
  }
  if (const auto pin = our_pin(job)) {
    edit.release_pin();
    undone.push_back("released from " + std::string(*pin));
    kind = ChangeKind::release;
  }
  if (scope == UndoScope::pins_and_limits && !our_pin(job) && is_away(job)) {
    edit.add_home();
    undone.push_back("back in " + join(edit.mark.was));
  }
  if (scope != UndoScope::pins_and_limits) {
    if (kind == ChangeKind::release) kind = ChangeKind::undo;
    const Names& origin = edit.mark.was;
    if (!origin.empty() && is_as_we_left_it(job) && !same_set(origin, edit.fields.partitions)) {
      edit.fields.partitions = origin;
      undone.push_back("back to " + join(origin));
    }
    if (scope == UndoScope::everything_for_good && edit.mark.is_tended())
      edit.mark.left = Mark::Left::undo;
  }
  if (undone.empty()) return std::nullopt;
  JobChange change = edit.finish(job.id, kind, join(undone, ", "), now);
  change.before = fields_of(queued.detail->request);
  return change;
}

std::vector<JobChange> undo_all(const Queue& queue, UndoScope scope, const std::string& why,
                                Time now) {
  std::vector<JobChange> changes;
  for (const Job& job : queue.jobs) {
    if (auto change = undo_job(job, scope, now)) {
      change->why = why;
      changes.push_back(*std::move(change));
    }
  }
  // A stop may run out of time, and what is left should be what would have waited anyway.
  std::ranges::stable_sort(changes, std::greater(), [&](const JobChange& change) {
    return std::pair(change.kind != ChangeKind::undo, queue.find(change.job)->priority);
  });
  return changes;
}

JobChange release_on_request(const Job& job, Time now) {
  JobEdit edit(job);
  const std::string why = "released from " + edit.mark.pin + " on request";
  // Rule `people-win`. The next recheck would pin a waiting job to the same node again.
  if (edit.mark.eta_s) edit.mark.left = Mark::Left::released;
  edit.release_pin();
  return edit.finish(job.id, ChangeKind::release, why, now);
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
