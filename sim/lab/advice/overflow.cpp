// An overflow partition: the same nodes once more, at a lower tier and with ample caps.
#include <algorithm>

#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/binding_caps.hpp"
#include "sim/lab/change/conf_text.hpp"

namespace sjp {
namespace {

/// All that the cluster has, or nothing if we do not know how much that is.
std::optional<std::int64_t> ample(const Cluster& cluster, const std::string& tres) {
  const Tres all = cluster.capacity();
  if (tres == "jobs" || tres == "cpu") return all.cpus;
  if (tres == "node") return std::ssize(cluster.nodes);
  if (tres == "mem") return all.mem_mb;
  return tres.starts_with("gres/gpu") ? std::optional(all.gpus) : std::nullopt;
}

/// A partition's QOS overrules each limit that it sets. So it sets only those that bind, and none
/// that would also lift a QOS's limit on all its jobs.
std::vector<TresLimit> ample_caps(const SiteToday& site) {
  std::vector<TresLimit> caps;
  for (BindingCap cap : binding_caps(site)) {
    const auto is_alike = [&](const TresLimit& one) { return one.is_like(cap.limit); };
    const auto has_it = [&](const Qos& qos) {
      return std::ranges::any_of(running_caps(qos), is_alike);
    };
    const auto most = ample(site.today.conf.cluster, cap.limit.tres);
    if (!most || std::ranges::any_of(caps, is_alike) ||
        (cap.limit.scope == TresLimit::Scope::group &&
         std::ranges::any_of(site.today.accounting.qos, has_it)))
      continue;
    caps.emplace_back(cap.limit).most = *most;
  }
  return caps;
}

/// Those of the partition's own QOS, or nothing if that has any term which a copy would lose.
std::optional<std::vector<TresLimit>> caps_to_copy(const Accounting& accounting,
                                                   const Partition& home) {
  const Qos* const own = accounting.find_qos(home.qos);
  if (own == nullptr) return home.qos.empty() ? std::optional(running_caps(Qos{})) : std::nullopt;
  const std::vector<TresLimit> caps = running_caps(*own);
  Qos copy;
  for (const TresLimit& cap : caps) set_limit(copy, cap);
  const bool is_whole = copy.limits == own->limits && own->flags.empty() &&
                        std::ranges::count(caps, TresLimit::Scope::group, &TresLimit::scope) == 0;
  return is_whole ? std::optional(caps) : std::nullopt;
}

/// A job in a partition of a lower tier must not be preempted for that.
bool can_overflow(const Cluster& cluster, const Partition& home) {
  return home.priority_tier > 0 && home.name.find(':') == npos &&
         !home.name.ends_with("overflow") && !cluster.find_partition(home.name + "-overflow") &&
         !is_preemptible(cluster, home);
}

std::string overflow_line(const SiteToday& site, const Partition& home, const Names& qos) {
  ConfPairs pairs = partition_pairs(site.conf, home.name);
  drop_pairs(pairs, {"Default", "Priority", "Alternate", "State"});
  // What a `DEFAULT` line may set otherwise is spelt out only where it decides who gets in.
  std::erase_if(pairs, [](const slurm_conf::Value& value) {
    return (value.is_neutral() && !equal_ignoring_case(value.key, "PreemptMode")) ||
           (value.is("UNLIMITED") && !equal_ignoring_case(value.key, "MaxTime"));
  });
  pairs.insert(pairs.begin(), {"PartitionName", home.name + "-overflow"});
  const Cluster& cluster = site.today.conf.cluster;
  std::int32_t lowest_tier = home.priority_tier;
  for (const Partition& other : cluster.partitions) {
    if (share_a_node(home, other)) lowest_tier = std::min(lowest_tier, other.priority_tier);
  }
  set_pair(pairs, "PriorityTier", std::to_string(std::max(lowest_tier - 1, 0)));
  if (home.priority_job_factor != 1)
    set_pair(pairs, "PriorityJobFactor", std::to_string(home.priority_job_factor));
  if (cluster.preempt_type == "partition_prio") set_pair(pairs, "PreemptMode", "OFF");
  if (cluster.preempt_type.empty()) drop_pairs(pairs, {"PreemptMode"});
  drop_pairs(pairs, {"DenyQos"});
  set_pair(pairs, "AllowQos", join(qos));
  set_pair(pairs, "QOS", lower_case(home.name) + "-overflow");
  return conf_line(pairs);
}

}  // namespace

void propose_overflow(const SiteToday& site, AdviceCandidates& all) {
  const Cluster& cluster = site.today.conf.cluster;
  const Accounting& accounting = site.today.accounting;
  // Slurm refuses a job of several partitions to a user whose association is tied to one.
  const auto is_tied = [](const Association& one) { return !one.partition.empty(); };
  if (!site.suffers_from({Cause::limit}) || !site.today.also_in.empty() ||
      std::ranges::any_of(accounting.associations, is_tied))
    return;
  const std::vector<TresLimit> lifted = ample_caps(site);

  Change change;
  Names homes;
  Names rules;
  for (const Partition* const home : site.partitions_with({Cause::limit})) {
    Names qos = capped_qos(site);
    std::erase_if(qos, [&](const std::string& name) { return !admits_qos(*home, name); });
    std::optional<std::vector<TresLimit>> caps = caps_to_copy(accounting, *home);
    const std::string name = lower_case(home->name) + "-overflow";
    if (lifted.empty() || qos.empty() || !caps || !can_overflow(cluster, *home) ||
        accounting.find_qos(name) != nullptr)
      continue;
    Qos own;
    caps->insert(caps->end(), lifted.begin(), lifted.end());
    for (const TresLimit& cap : *caps) set_limit(own, cap);
    change += {Edit::added(overflow_line(site, *home, qos))};
    for (const TresLimit& cap : running_caps(own)) change += {cap_edit(EditOf::qos, name, cap)};
    homes.push_back(home->name);
    rules.push_back(home->name + ":" + home->name + "-overflow");
  }
  if (homes.empty()) return;
  change += {{EditOf::run, "also-in", join(rules)}};
  if (cluster.enforce_part_limits == EnforcePartLimits::all)
    change += {{EditOf::slurm_conf, "EnforcePartLimits", "ANY"}};
  all.push_back({.name = "overflow",
                 .title = "Let capped jobs of " + join(homes, ", ") +
                          " start in an overflow partition, after all others",
                 .cures = {Cause::limit},
                 .burden = Burden::submit_script,
                 .change = std::move(change),
                 .knobs = {"caps", "listing"}});
}

}  // namespace sjp
