// Rule `rollback`: taking our changes back, from a job's mark alone.
#include "model/pending/job_edit.hpp"
#include "model/util/strings.hpp"

namespace sjp {

std::optional<JobChange> undo_job(const Job& job, UndoScope scope, Time now) {
  if (job.state != JobState::pending || job.detail->mark.empty()) return std::nullopt;
  JobEdit edit(job);
  Names undone;
  ChangeKind kind = ChangeKind::undo;

  const Names own_and_flex = split(edit.mark.text("qos"), '>');
  if (own_and_flex.size() == 2 && edit.fields.qos == own_and_flex[1]) {
    edit.fields.qos = own_and_flex[0];
    edit.mark.erase("qos").set("unflexed", own_and_flex[1]);
    undone.push_back("back to QOS " + own_and_flex[0]);
    kind = ChangeKind::unflex;
  }
  if (const auto pin = our_pin(job)) {
    edit.release_pin();
    undone.push_back("released from " + std::string(*pin));
    kind = ChangeKind::release;
  }
  if (scope == UndoScope::everything) {
    kind = ChangeKind::undo;
    const Names origin = edit.mark.list("was");
    if (!origin.empty() && is_as_we_left_it(job) && !same_set(origin, edit.fields.partitions)) {
      edit.fields.partitions = origin;
      undone.push_back("back to " + join(origin));
    }
    if (!edit.mark.has("left")) edit.mark.set("left", "undo");
  }
  if (undone.empty()) return std::nullopt;
  return edit.finish(job.id, kind, join(undone, ", "), now);
}

}  // namespace sjp
