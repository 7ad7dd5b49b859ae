#include "sim/replay/port/admission.hpp"

#include <algorithm>

#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"
#include "sim/replay/port/controller.hpp"

namespace sjp::engine {
namespace {

/// One such partition in the list is enough, whatever `EnforcePartLimits` says.
void check_each(Engine& engine, const Request& request, const Owner& owner,
                const Partition& partition, DenyReason denial) {
  const Accounts& accounts = engine.accounts();
  if (request.partitions.size() > 1 && accounts.has_partition_association(owner, partition.name)) {
    throw Rejected("a list of partitions cannot be used with an association for " + partition.name);
  }
  if (engine.conf().cluster.enforce_part_limits != EnforcePartLimits::no &&
      request.group_partitions && !contains(*request.group_partitions, partition.name)) {
    throw Rejected("the user's groups may not use partition " + partition.name);
  }
  if (!engine.conf().cluster.enforces_limits) return;
  for (const Qos* qos : {accounts.accounting().find_qos(partition.qos), owner.qos}) {
    if (qos == nullptr || !qos->has_flag("DenyOnLimit")) continue;
    const std::int32_t most_cpus =
        std::min({qos->cpu_caps.per_user, qos->cpu_caps.per_account, qos->limits.group_cpus});
    if (denial == DenyReason::job_limit || asked_cpus(request) > most_cpus) {
      throw Rejected("the job is above a limit of QOS " + qos->name);
    }
  }
}

/// A table need not list any QOS.
bool is_in_no_association(const Accounting& accounting, const std::string& qos) {
  const auto lists_any = [](const Association& one) { return !one.qos.empty(); };
  const auto lists_it = [&](const Association& one) { return contains(one.qos, qos); };
  return std::ranges::any_of(accounting.associations, lists_any) &&
         std::ranges::none_of(accounting.associations, lists_it);
}

bool takes_submissions(const Partition& partition) {
  return partition.state == PartitionState::up || partition.state == PartitionState::down;
}

}  // namespace

std::vector<PartitionIndex> partitions_of(const Cluster& cluster, const Request& request) {
  std::vector<PartitionIndex> partitions;
  for (const std::string& name : request.partitions) {
    const auto partition = cluster.find_partition(name);
    if (!partition) throw Rejected("there is no partition " + printable(name));
    partitions.push_back(*partition);
  }
  if (partitions.empty()) {
    const auto usual = cluster.default_partition();
    if (!usual) throw Rejected("the job names no partition, and none is the default");
    partitions.push_back(*usual);
  }
  return partitions;
}

void check_submission(Engine& engine, const Request& request, const Owner& owner,
                      std::span<const PartitionIndex> partitions, Seconds limit_s) {
  const Cluster& cluster = engine.conf().cluster;
  if (!request.reservation.empty() && !engine.machine().has_reservation(request.reservation)) {
    throw Rejected("there is no reservation " + printable(request.reservation));
  }
  if (cluster.enforces_qos && !request.qos.empty() &&
      is_in_no_association(engine.accounts().accounting(), owner.qos_name))
    throw Rejected("no association has the QOS " + printable(request.qos));
  std::string refusal = "its partition takes no new jobs";
  bool is_taken = false;
  for (const PartitionIndex index : partitions) {
    const Partition& partition = cluster.partitions[index];
    const DenyReason denial =
        engine.request_cache().denial(request, owner, index, limit_s, Access::checked);
    check_each(engine, request, owner, partition, denial);
    // Without enforcement, a job above a partition's limits waits for them to change.
    const bool may_wait = denial == DenyReason::none || denial == DenyReason::partition_down ||
                          denial == DenyReason::job_limit ||
                          (cluster.enforce_part_limits == EnforcePartLimits::no &&
                           (denial == DenyReason::time_limit || denial == DenyReason::node_count));
    is_taken = is_taken || (may_wait && takes_submissions(partition));
    if (may_wait) continue;
    refusal = "the job cannot run in " + partition.name + ": " + std::string(to_string(denial));
    if (cluster.enforce_part_limits == EnforcePartLimits::all) throw Rejected(refusal);
  }
  if (!is_taken) throw Rejected(refusal);
}

}  // namespace sjp::engine
