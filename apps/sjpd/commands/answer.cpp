#include "apps/sjpd/commands/answer.hpp"

#include "apps/sjpd/daemon/help_desk.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

void add_plan(const Snapshot& snapshot, const Job& job, JobAnswer& answer) {
  Names nodes;
  for (const PlannedStart& planned : snapshot.queue->plans) {
    if (planned.job != job.id) continue;
    nodes.push_back(snapshot.cluster->nodes[planned.node].name);
    answer.planned_at = planned.start_at;
  }
  answer.planned_nodes = compress_hostlist(nodes);
}

void add_present(const RequestContext& context, const Job& job, JobAnswer& answer) {
  const Snapshot& snapshot = context.status.snapshot;
  answer.slurm_reason = slurm_reason_of(job).shown();
  answer.pin = our_pin(job).value_or("");
  add_plan(snapshot, job, answer);
  if (const std::optional<Obstacle> obstacle = obstacle_of(snapshot, job))
    return answer.take(*obstacle);
  const QueueCauses::Entry* const waits = context.status.causes->find(job.id);
  if (waits == nullptr) {
    answer.not_yet = "it is not eligible";
    return;
  }
  const QueueCauses::Subject& subject = context.status.causes->subjects[waits->subject];
  answer.why = {waits->cause, subject.behind};
  if (const Job* const other = subject.kept_for ? snapshot.queue->find(*subject.kept_for) : nullptr)
    answer.why->kept_for = {to_string(other->id), other->detail->user,
                            size_of(*other->detail, *snapshot.cluster).cpus};
}

JobAnswer completed(JobAnswer answer, const RequestContext& context, JobId id,
                    const Viewer& viewer) {
  if (!context.has_data()) return answer;
  if (context.help_desk) context.help_desk->complete(answer, context, id, viewer.is_trusted);
  if (viewer.only_uid) hide_private_data(answer, context.status.snapshot.cluster->private_data);
  return answer;
}

}  // namespace

JobAnswer answer_of(const RequestContext& context, JobId id, const Job& job, const Viewer& viewer) {
  using State = JobAnswer::State;
  const JobDetail& detail = *job.detail;
  const Tres size = size_of(detail, *context.status.snapshot.cluster);
  JobAnswer answer = {.id = to_string(id),
                      .state = job.state == JobState::pending   ? State::pending
                               : job.state == JobState::running ? State::running
                               : detail.start_at != 0           ? State::ended
                                                                : State::cancelled,
                      .user = detail.user,
                      .account = detail.request.account,
                      .size = {size.cpus, size.gpus, size.mem_mb},
                      .now = context.now,
                      .submit_at = detail.submit_at,
                      .eligible_at = detail.eligible_at,
                      .start_at = detail.start_at == 0 ? never : detail.start_at};
  if (job.state == JobState::pending) add_present(context, job, answer);
  return completed(std::move(answer), context, id, viewer);
}

JobAnswer answer_of(const RequestContext& context, JobId id, const JobRecord& record,
                    const Viewer& viewer) {
  return completed(
      {.id = to_string(id),
       .state = record.start_at != 0 ? JobAnswer::State::ended : JobAnswer::State::cancelled,
       .user = record.user,
       .account = record.account,
       .size = {record.size.cpus, record.size.gpus, record.size.mem_mb},
       .now = record.end_at != 0 ? record.end_at : context.now,
       .submit_at = record.submit_at,
       .start_at = record.start_at == 0 ? never : record.start_at},
      context, id, viewer);
}

}  // namespace sjp
