// Whether Slurm would let the job and its user into a partition.
#include <algorithm>

#include "model/placement/filter/filter.hpp"
#include "model/room/free_resources.hpp"
#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"

namespace sjp {

std::string_view bar_by_state(const Candidacy& it) {
  if (it.partition.state != PartitionState::up) return "it is not up";
  const bool serves = it.standing != Standing::foreign || is_in_service(it.partition, it.job.room);
  return serves ? "" : "none of its nodes is in service";
}

std::string_view bar_by_max_time(const Candidacy& it) {
  return it.job.limit_s <= it.partition.max_time_s ? "" : "its MaxTime is too short";
}

std::string_view bar_by_node_count(const Candidacy& it) {
  const SizedJob& job = it.job;
  const std::int32_t least = job.gets_only_partitions ? job.size.min_nodes : 1;
  // A partition that we add must not narrow the range of nodes that the job has at home.
  const std::ptrdiff_t most =
      job.gets_only_partitions && it.standing == Standing::foreign
          ? std::min(job.size.max_nodes, job.home().max_nodes)
          : std::max<std::ptrdiff_t>(std::ssize(job.request.nodelist), least);
  if (it.partition.min_nodes <= least && it.partition.max_nodes >= most) return {};
  return "its MinNodes or MaxNodes rules the job out";
}

std::string_view bar_by_group(const Candidacy& it) {
  const Request& request = it.job.request;
  // Slurm accepts a list that has closed partitions in it, so being on one proves nothing.
  const bool vouched_for = it.standing == Standing::own && request.partitions.size() <= 1;
  if (!vouched_for && it.partition.gated)
    return "it is kept for root, reservations or certain submit hosts";
  if (request.group_partitions) {
    if (!contains(*request.group_partitions, it.partition.name)) return "it bars the user's groups";
  } else if (!vouched_for && !it.partition.allow_groups.empty()) {
    return "it is restricted by group, and the user's groups are not known";
  }
  return {};
}

std::string_view bar_by_account(const Candidacy& it) {
  const Partition& partition = it.partition;
  if (partition.allow_accounts.empty() && partition.deny_accounts.empty()) return {};
  std::vector accounts = {it.job.submitter.account};
  (void)any_level(it.job.site, it.job.submitter, [&](const Association& level) {
    accounts.emplace_back(level.account);
    return false;
  });
  const bool admits =
      !accounts[0].empty() && admits_account(it.job.site.cluster, partition, accounts);
  return admits ? "" : "it bars the account";
}

std::string_view bar_by_qos(const Candidacy& it) {
  const Partition& partition = it.partition;
  if (partition.allow_qos.empty() && partition.deny_qos.empty()) return {};
  const std::string_view qos = it.job.submitter.qos;
  return !qos.empty() && admits_qos(partition, qos) ? "" : "it bars the QOS";
}

std::string_view bar_by_association(const Candidacy& it) {
  if (it.standing != Standing::foreign || !it.job.submitter.bound_to_partition) return {};
  return "the user's association may depend on the partition";
}

}  // namespace sjp
