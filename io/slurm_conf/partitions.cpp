// PartitionName lines.
#include <algorithm>

#include "io/slurm_conf/sections.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm_conf {
namespace {

constexpr std::int32_t max_priority = 65535;

/// `ALL` admits all, as the empty list does.
Names access_list(const Values& values, std::string_view key) {
  const Value* const value = values.find(key);
  return value == nullptr || value->is("ALL") ? Names{} : value->list();
}

Names lowered(const Names& names) { return split(lower_case(join(names))); }

void read_access(const Values& values, Partition& partition) {
  partition.allow_groups = access_list(values, "AllowGroups");
  partition.allow_accounts = lowered(access_list(values, "AllowAccounts"));
  partition.allow_qos = lowered(access_list(values, "AllowQos"));
  // Slurm ignores the denied where the allowed are listed.
  if (partition.allow_accounts.empty())
    partition.deny_accounts = lowered(values.list("DenyAccounts"));
  if (partition.allow_qos.empty()) partition.deny_qos = lowered(values.list("DenyQos"));
  partition.qos = lower_case(values.text("QOS"));
  partition.gated = values.truth("RootOnly") || values.truth("ReqResv") ||
                    !access_list(values, "AllocNodes").empty();
}

void read_limits(const Values& values, Partition& partition) {
  partition.max_time_s = values.duration_s("MaxTime", unlimited);
  if (const Value* const time = values.find("DefaultTime"); time != nullptr && !time->is("NONE")) {
    // Slurm drops a default above the maximum.
    if (time->duration_s() <= partition.max_time_s) partition.default_time_s = time->duration_s();
  }
  partition.min_nodes = values.count("MinNodes", 0);
  partition.max_nodes = values.count("MaxNodes", no_cap);
  partition.max_cpus_per_node = values.count("MaxCPUsPerNode", no_cap);
  partition.default_memory = values.memory("DefMem");
  partition.max_memory = values.memory("MaxMem");
}

void read_sharing(const Values& values, Partition& partition, Warnings& warnings) {
  if (const Value* const sharing =
          values.find(values.has("OverSubscribe") ? "OverSubscribe" : "Shared")) {
    Value kind = *sharing;
    kind.text.erase(std::min(kind.text.find(':'), kind.text.size()));
    partition.over_subscribe =
        static_cast<OverSubscribe>(kind.choice({"no", "exclusive", "yes", "force"}));
    if (partition.over_subscribe >= OverSubscribe::yes && !sharing->text.ends_with(":1")) {
      warnings.unmodelled("OverSubscribe", "jobs never share a CPU");
    }
  }
  partition.exclusive_user = values.truth("ExclusiveUser");
  if (const Value* const exclusive = values.find("Exclusive")) {
    if (exclusive->is("NODE")) {
      partition.over_subscribe = OverSubscribe::exclusive;
    } else if (exclusive->is("USER")) {
      partition.exclusive_user = true;
    } else if (!exclusive->is_neutral()) {
      warnings.unmodelled("Exclusive=" + exclusive->text);
    }
  }
  partition.least_loaded_nodes = values.truth("LLN");
  partition.billing_weights = values.text("TRESBillingWeights");
  if (!parse_weights(partition.billing_weights))
    values.find("TRESBillingWeights")->refuse("is not a list such as CPU=1.0,Mem=0.25G");
  partition.grace_s = values.count("GraceTime", 0);
  for (const char* key : {"SelectTypeParameters", "DefCpuPerGPU", "DefMemPerGPU", "JobDefaults"}) {
    const Value* const value = values.find(key);
    if (value != nullptr && !value->is_neutral())
      partition.other_sizing += key + ("=" + value->text + " ");
  }
}

std::string preempt_mode(const Values& own, const Values& cluster) {
  const Value* const mode = (own.has("PreemptMode") ? own : cluster).find("PreemptMode");
  return mode == nullptr ? "" : preempt_mode_among(lowered(mode->list()));
}

}  // namespace

void read_partitions(const Sections& sections, NodeFinder& finder, Cluster& cluster,
                     Warnings& warnings) {
  for (const Values& values : sections.partitions) {
    const Value& name = *values.find("PartitionName");
    if (cluster.find_partition(name.text)) name.refuse("is defined a second time");
    if (cluster.partitions.size() == max_partitions) {
      name.refuse("is past the limit of " + counted(max_partitions, "partition"));
    }
    Partition partition{.name = name.text, .is_default = values.truth("Default")};
    if (const Value* const nodes = values.find("Nodes")) {
      partition.nodes = finder.find(*nodes);
      if (partition.nodes.empty())
        warnings.add(nodes->origin + ": Nodes=" + quoted_text(nodes->text) + " holds no node");
    }
    if (const Value* const state = values.find("State")) {
      partition.state =
          static_cast<PartitionState>(state->choice({"up", "down", "drain", "inactive"}));
    }
    // The old key sets both, and wins even from a DEFAULT line.
    const auto priority = [&](const char* key) {
      return values.count(values.has("Priority") ? "Priority" : key, 1, max_priority);
    };
    partition.priority_tier = priority("PriorityTier");
    partition.priority_job_factor = priority("PriorityJobFactor");
    read_limits(values, partition);
    read_access(values, partition);
    read_sharing(values, partition, warnings);
    if (!cluster.preempt_type.empty())
      partition.preempt_mode = preempt_mode(values, sections.cluster);
    if (partition.is_default) {
      for (Partition& earlier : cluster.partitions) earlier.is_default = false;
    }
    cluster.partitions.push_back(std::move(partition));
  }
}

}  // namespace sjp::slurm_conf
