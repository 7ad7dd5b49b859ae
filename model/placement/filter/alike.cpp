// A partition that the administrator has not listed is added only if it treats jobs as home does.
#include "model/placement/filter/filter.hpp"
#include "model/util/strings.hpp"

namespace sjp {

std::string_view bar_unlike_home(const Candidacy& it) {
  const Site& site = it.job.site;
  const Partition& partition = it.partition;
  const Partition& home = it.job.home();
  if (it.standing != Standing::foreign ||
      contains(site.settings.topology.batch_partitions, partition.name))
    return {};
  const bool tier_decides = site.cluster.preempt_type == "partition_prio" &&
                            !partition.preempt_mode.empty() &&
                            partition.priority_tier != home.priority_tier;
  if (partition.preempt_mode != home.preempt_mode || tier_decides)
    return "it differs in preemption";
  if (partition.over_subscribe != home.over_subscribe ||
      partition.exclusive_user != home.exclusive_user) {
    return "it differs in how nodes are shared";
  }
  if (partition.billing_weights != home.billing_weights) return "it differs in billing weights";
  return {};
}

}  // namespace sjp
