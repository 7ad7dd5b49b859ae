#include "model/lending/loan_edits.hpp"

#include <fmt/core.h>

#include "model/edit/job_edit.hpp"

namespace sjp {

Time may_borrow_at(const Job& job, const Settings& settings) {
  const Mark& mark = job.detail->mark;
  const Time retry_at =
      mark.unflexed.empty() ? 0 : mark.changed_at.value_or(0) + settings.limits.flex_retry_after_s;
  return std::max(retry_at, settles_at(job, settings));
}

JobChange loan_of(const Job& job, std::size_t task, const Mark::QosMove& move,
                  const std::string& partition, bool is_owed, Time now) {
  const JobDetail& detail = *job.detail;
  JobEdit edit(job);
  edit.fields.qos = move.twin;
  if (edit.fields.partitions.size() > 1)
    edit.mark.unlent = std::exchange(edit.fields.partitions, {partition});
  edit.mark.qos = move;
  edit.mark.is_owed = is_owed;
  edit.mark.unflexed.clear();
  if (detail.restarts > 0) edit.mark.restarts = detail.restarts;
  const JobId id =
      detail.queued_tasks.empty() ? job.id : JobId{job.id.number, detail.queued_tasks[task]};
  return edit.finish(
      id, ChangeKind::flex,
      fmt::format("moved from QOS {} to {}: {}", move.own, move.twin,
                  is_owed ? "only loans kept it at a cap" : "a cap held it beside idle room"),
      now);
}

ChangeSet end_loans(const Queue& queue, const LimitsSettings& limits, Time now) {
  ChangeSet wanted;
  const Seconds patience_s = limits.mode == LimitsMode::flex ? limits.flex_revert_after_s : 0;
  for (const Job& job : queue.jobs.waiting()) {
    if (!job.detail->mark.qos) continue;
    const Mark& mark = job.detail->mark;
    const Time lent_at = mark.changed_at.value_or(0);
    std::string_view why = "it had not started";
    if (job.detail->restarts > mark.restarts.value_or(0)) {
      why = "it was requeued";
    } else if (!is_on_loan(job)) {
      why = job.detail->request.qos.empty() ? "the twin was deleted" : "a person changed it";
    } else if (std::abs(now - lent_at) < patience_s) {
      // A loan that lies far in the future was made before the clock was set back.
      wanted.look_again_at = std::min(wanted.look_again_at, lent_at + patience_s);
      continue;
    }
    JobEdit edit(job);
    edit.end_loan();
    wanted.changes.push_back(edit.finish(
        job.id, ChangeKind::unflex, fmt::format("back to QOS {}: {}", edit.fields.qos, why), now));
  }
  return wanted;
}

}  // namespace sjp
