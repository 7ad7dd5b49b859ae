#include "sim/replay/port/parts.hpp"

#include "model/util/strings.hpp"
#include "sim/replay/port/admission.hpp"

namespace sjp {
namespace {

using AgeOnUpdate = engine::Engine::AgeOnUpdate;

void set_comment(JobDetail& detail, std::string comment) {
  detail.request.admin_comment = std::move(comment);
  detail.mark = parse_comment(detail.request.admin_comment).mark;
}

void check_names(engine::Engine& engine, const JobFields& fields, const std::string& old_qos) {
  for (const std::string& name : fields.partitions) {
    if (!engine.conf().cluster.find_partition(name)) {
      throw ControllerError("there is no partition " + printable(name));
    }
  }
  if (fields.partitions.empty()) throw ControllerError("a job needs a partition");
  for (const Names* names : {&fields.nodelist, &fields.exclude}) {
    for (const std::string& name : *names) {
      if (!engine.request_cache().find_node(name)) {
        throw ControllerError("there is no node " + printable(name));
      }
    }
  }
  if (fields.qos != old_qos && engine.accounts().accounting().find_qos(fields.qos) == nullptr) {
    throw ControllerError("there is no QOS " + printable(fields.qos));
  }
}

}  // namespace

SimulatedController::Parts::Parts(SlurmConf conf, Accounting accounting,
                                  const ControllerOptions& options)
    : engine(std::move(conf), std::move(accounting),
             {.scheduler = options.scheduler,
              .start_at = options.start_at,
              .skips_idle = options.skips_idle,
              .is_watched = true}),
      job_table(engine, options.keeps_ended_s, options.most_changes) {
  engine.add_observer(job_table);
}

engine::JobTerms SimulatedController::Parts::terms_of(const JobDetail& detail,
                                                      engine::Access access) {
  const Request& request = detail.request;
  const engine::Owner& owner = engine.accounts().owner(detail.user, request.account, request.qos);
  const Cluster& cluster = engine.conf().cluster;
  const std::vector<PartitionIndex> partitions = engine::partitions_of(cluster, request);
  const Seconds limit_s = time_limit_in(cluster.partitions[partitions.front()], request);
  return {engine.request_cache().demand(request, owner, partitions, limit_s, access), &owner};
}

std::shared_ptr<JobDetail> SimulatedController::Parts::detail_of(Submission submission,
                                                                 const engine::JobTerms& terms,
                                                                 Time submit_at) const {
  const Cluster& cluster = engine.conf().cluster;
  auto detail = std::make_shared<JobDetail>();
  detail->user = std::move(submission.user);
  detail->name = std::move(submission.name);
  detail->submit_at = submit_at;
  Request& request = detail->request = std::move(submission.request);
  if (!request.held) detail->eligible_at = std::max(request.begin_at, submit_at);
  if (!request.admin_comment.empty()) set_comment(*detail, request.admin_comment);
  const PartitionIndex first = engine::partitions_of(cluster, request).front();
  if (request.partitions.empty()) request.partitions = {cluster.partitions[first].name};
  request.time_limit_s = time_limit_in(cluster.partitions[first], request);
  request.group_partitions.reset();
  request.requeues = request.requeues && request.batch && engine.conf().preemption.requeues;

  // Each partition gives the job its own default of memory, though the queue shows only one.
  request.memory = memory_in(cluster, cluster.partitions[first], request);
  request.account = terms.owner->account;
  request.qos = terms.owner->qos_name;
  return detail;
}

engine::JobSlot SimulatedController::Parts::enter(std::shared_ptr<JobDetail> detail,
                                                  const engine::JobTerms& terms,
                                                  const Entrant& entrant) {
  const bool is_task = detail->request.array;
  const engine::JobSlot slot = engine.submit(terms, {.limit_s = *detail->request.time_limit_s,
                                                     .run_s = entrant.run_s,
                                                     .eligible_at = detail->eligible_at,
                                                     .bias = -std::int64_t{entrant.nice},
                                                     .array = is_task ? entrant.id.number : 0,
                                                     .throttle = entrant.throttle,
                                                     .het_job = entrant.het_job,
                                                     .tag = entrant.tag});
  job_table.add({.id = entrant.id,
                 .slot = slot,
                 .access = entrant.access,
                 .detail = std::move(detail),
                 .shares_detail = is_task,
                 .is_in_array_record = is_task});
  return slot;
}

void SimulatedController::Parts::rewrite(engine::JobRecord& record, const JobFields& fields) {
  check_names(engine, fields, record.detail->request.qos);
  JobDetail& detail = job_table.edit(record);
  Request& request = detail.request;
  const bool moves = !same_set(request.partitions, fields.partitions) || request.qos != fields.qos;
  request.partitions = fields.partitions;
  request.nodelist = fields.nodelist;
  request.exclude = fields.exclude;
  request.qos = fields.qos;
  set_comment(detail, fields.admin_comment);

  const engine::JobTerms terms = terms_of(detail, record.access);
  const PartitionIndex first = engine::partitions_of(engine.conf().cluster, request).front();
  const bool caps_accrual = moves && engine.accounts().caps_accrual() &&
                            engine.accounts().job_limits(*terms.owner, first).caps_accrual();
  const AgeOnUpdate after_move = caps_accrual ? AgeOnUpdate::lost : AgeOnUpdate::dropped;
  engine.update(record.slot, terms, moves ? after_move : AgeOnUpdate::kept);
}

bool SimulatedController::Parts::resize(engine::JobRecord& record, const Names& nodelist) {
  std::vector<NodeAllocation> shares = record.detail->shares;
  std::erase_if(shares, [&](const NodeAllocation& share) {
    return !contains(nodelist, engine.conf().cluster.nodes[share.node].name);
  });
  if (shares.size() != nodelist.size()) return false;
  engine.shrink(record.slot, shares);
  job_table.edit(record).shares = std::move(shares);
  return true;
}

}  // namespace sjp
