#include "model/edit/manual_edits.hpp"
#include "model/edit/job_change.hpp"

namespace sjp {
namespace {

/// Every change of ours rewrites the mark, so one that leaves it as it was is a person's.
bool changed_by_a_person(const JobDetail& before, const JobDetail& after) {
  if (after.mark.empty() || before.mark != after.mark) return false;
  JobFields was = fields_of(before.request);
  was.qos = after.request.qos;
  was.admin_comment = after.request.admin_comment;
  return !same_fields(was, fields_of(after.request));
}

}  // namespace

void ManualEdits::see(const std::shared_ptr<const Queue>& queue) {
  if (queue == last_) return;
  std::erase_if(changed_, [&](JobId id) { return queue->find(id) == nullptr; });
  if (last_) {
    last_->jobs.for_each_change_to(queue->jobs, [&](const Job* before, const Job* job) {
      if (job == nullptr || job->state != JobState::pending) return;
      // A task that has just got a record of its own was in its array's until now.
      if (before == nullptr && job->id.task != JobId::no_task) {
        before = last_->find({.number = job->id.number});
      }
      if (before != nullptr && before->state == JobState::pending &&
          (contains(before->id) || changed_by_a_person(*before->detail, *job->detail))) {
        changed_.insert(job->id);
      }
    });
  }
  last_ = queue;
}

}  // namespace sjp
