// A partition that the administrator has not named is added only if it treats jobs as home does.
#include "model/placement/filter/filter.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

bool is_unasked(const Candidacy& it) {
  return it.standing == Standing::foreign && it.alternative == nullptr &&
         !contains(it.job.site.settings.topology.batch_partitions, it.partition.name);
}

}  // namespace

std::string_view how_unlike(const Cluster& cluster, const Partition& home, const Partition& other) {
  const bool tier_decides = cluster.preempt_type == "partition_prio" &&
                            !other.preempt_mode.empty() &&
                            other.priority_tier != home.priority_tier;
  if (other.preempt_mode != home.preempt_mode || tier_decides) return "it differs in preemption";
  if (other.over_subscribe != home.over_subscribe || other.exclusive_user != home.exclusive_user) {
    return "it differs in how nodes are shared";
  }
  if (other.billing_weights != home.billing_weights) return "it differs in billing weights";
  return {};
}

std::string_view bar_unlike_home(const Candidacy& it) {
  return is_unasked(it) ? how_unlike(it.job.site.cluster, it.job.home(), it.partition) : "";
}

std::string_view bar_unasked(const Candidacy& it) {
  return it.job.site.partitions[it.index].has_special_use && is_unasked(it)
             ? "it is for debugging, or preemptible"
             : "";
}

}  // namespace sjp
