#include "sim/lab/change/differences.hpp"

#include <fmt/core.h>
#include <map>

#include "conf/settings_keys.hpp"
#include "io/slurm_conf/keys.hpp"
#include "model/util/format.hpp"
#include "sim/lab/change/conf_text.hpp"

namespace sjp {
namespace {

/// Each value, by its name in words.
using Policy = std::map<std::string, std::string>;

void add_caps(const std::vector<TresLimit>& caps, const std::string& whose, Policy& policy) {
  for (const TresLimit& cap : caps) {
    const std::string text = to_string(cap);
    const std::size_t equals = text.rfind('=');
    policy[text.substr(0, equals) + whose] = text.substr(equals + 1);
  }
}

void add_slurm_conf(const SlurmConfText& conf, const Cluster& cluster, Policy& policy) {
  for (const slurm_conf::Value& value : cluster_pairs(conf)) {
    if (bearing_of(slurm_conf::Scope::cluster, value.key) <= slurm_conf::Bearing::unmodelled)
      policy[value.key] = value.text;
  }
  for (const Partition& partition : cluster.partitions) {
    policy["the partition " + partition.name] = counted(std::ssize(partition.nodes), "node");
    for (const slurm_conf::Value& value : partition_pairs(conf, partition.name)) {
      if (value.key != "Nodes")
        policy[value.key + " of the partition " + partition.name] = value.text;
    }
  }
  std::map<std::uint32_t, std::int64_t> by_weight;
  for (const Node& node : cluster.nodes) ++by_weight[node.weight];
  for (const auto& [weight, nodes] : by_weight)
    policy[fmt::format("nodes of Weight={}", weight)] = grouped(nodes);
  policy["the CPUs"] = grouped(cluster.capacity().cpus);
  policy["the GPUs"] = grouped(cluster.capacity().gpus);
}

Policy policy_of(const Inputs& inputs) {
  Scenario site = make_case(inputs, {}).scenario;
  Policy policy;
  add_slurm_conf(inputs.conf, site.conf.cluster, policy);
  for (const Qos& qos : site.accounting.qos) {
    if (qos.name.starts_with(site.settings.limits.flex_qos_name + "-")) continue;
    add_caps(running_caps(qos), " of the QOS " + qos.name, policy);
    if (qos.priority > 0) policy["Priority of the QOS " + qos.name] = std::to_string(qos.priority);
  }
  for (const Association& one : site.accounting.associations) {
    add_caps(running_caps(one.limits),
             " of " + (one.user.empty() ? "" : one.user + " in ") + "the account " + one.account,
             policy);
  }
  const bool has_sjp = site.placement == PlacementKind::packer;
  policy["sjp"] = has_sjp ? "enforcing" : "not enforcing";
  Settings defaults;
  const std::vector<SettingsKey> usual = keys_of(defaults);
  const std::vector<SettingsKey> keys = keys_of(site.settings);
  for (std::size_t at = 0; has_sjp && at < keys.size(); ++at) {
    if (keys[at].section() != "general" && keys[at].value_text() != usual[at].value_text())
      policy["sjp's " + std::string(keys[at].name)] = keys[at].value_text();
  }
  return policy;
}

}  // namespace

Names policy_differences(const Inputs& before, const Inputs& after) {
  const Policy earlier = policy_of(before);
  const Policy later = policy_of(after);
  Policy both = earlier;
  both.insert(later.begin(), later.end());
  const auto value_of = [](const Policy& policy, const std::string& name) {
    return policy.contains(name) ? policy.at(name) : "none";
  };
  Names lines;
  for (const auto& [name, unused] : both) {
    // A partition that came or went is one difference, whatever its settings.
    const std::size_t of = name.find("the partition ");
    if (of != 0 && of != std::string::npos &&
        earlier.contains(name.substr(of)) != later.contains(name.substr(of)))
      continue;
    if (value_of(earlier, name) != value_of(later, name))
      lines.push_back(
          fmt::format("{}: {}, then {}", name, value_of(earlier, name), value_of(later, name)));
  }
  return lines;
}

}  // namespace sjp
