#include "model/daemon/update_recovery.hpp"

#include <algorithm>

#include "model/daemon/conditional_update.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

bool same_comment(std::string_view one, std::string_view other) {
  return without_expectation(one) == without_expectation(other);
}

bool is_pending_with(const Job& job, const JobFields& fields) {
  JobFields present = fields_of(job.detail->request);
  if (!same_comment(present.admin_comment, fields.admin_comment)) return false;
  present.admin_comment = fields.admin_comment;
  return job.state == JobState::pending && same_fields(present, fields);
}

}  // namespace

bool still_applies(const JobChange& change, const Job& job) {
  return is_pending_with(job, change.before);
}

JobChange touch_of(const Job& job, JobId id, std::string why) {
  const JobFields fields = fields_of(job.detail->request);
  return {.job = id,
          .kind = ChangeKind::touch,
          .before = fields,
          .after = fields,
          .why = std::move(why)};
}

bool has_landed(const JobChange& change, const Job& job) {
  if (change.kind == ChangeKind::touch) return false;
  return job.state == JobState::pending
             ? is_pending_with(job, change.after)
             : same_comment(job.detail->request.admin_comment, change.after.admin_comment);
}

bool started_half_changed(const JobChange& change, const Job& job) {
  const Names& nodelist = job.detail->request.nodelist;
  return job.state == JobState::running && has_landed(change, job) &&
         same_set(nodelist, change.before.nodelist) && !same_set(nodelist, change.after.nodelist);
}

std::optional<JobChange> repair_of(const JobChange& change, const Job& job,
                                   bool prefers_finishing) {
  const JobFields present = fields_of(job.detail->request);
  const auto old_or_new = [&](Names JobFields::* field) {
    return same_set(present.*field, change.before.*field) ||
           same_set(present.*field, change.after.*field);
  };
  // Slurm writes the comment first, so new fields under the old comment are a person's doing.
  const bool half_done = job.state == JobState::pending && !is_pending_with(job, change.before) &&
                         !is_pending_with(job, change.after) &&
                         same_comment(present.admin_comment, change.after.admin_comment) &&
                         old_or_new(&JobFields::partitions) && old_or_new(&JobFields::nodelist) &&
                         old_or_new(&JobFields::exclude) &&
                         (present.qos == change.before.qos || present.qos == change.after.qos);
  if (!half_done) return std::nullopt;

  JobChange repair{.job = change.job,
                   .kind = ChangeKind::undo,
                   .before = present,
                   .after = prefers_finishing ? change.after : change.before,
                   .why = "a call that failed had made part of a change"};
  if (repair.sets_pin()) repair.after = prefers_finishing ? change.before : change.after;
  return repair;
}

CpuCaps lowered_caps(const QosChange& raise, CpuCaps present) {
  if (present.per_user == raise.after.per_user) present.per_user = raise.before.per_user;
  if (present.per_account == raise.after.per_account) {
    present.per_account = raise.before.per_account;
  }
  return present;
}

std::optional<QosChange> open_raise(const QosEvent& last) {
  if (last.outcome == Outcome::refused || last.outcome == Outcome::rehearsed) return std::nullopt;
  if (last.raises) return last.change;
  if (last.outcome == Outcome::applied) return std::nullopt;
  return QosChange{
      .qos = last.change.qos, .before = last.change.after, .after = last.change.before};
}

}  // namespace sjp
