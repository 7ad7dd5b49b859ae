// Defaults for jobs that state no memory, no time, or nothing but their GPUs.
#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "model/slurm/job_size.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/advice/sizes.hpp"
#include "sim/lab/change/as_recorded.hpp"

namespace sjp {
namespace {

AdviceCandidate new_default(std::string name, std::string title, Change change) {
  return {.name = std::move(name),
          .title = std::move(title),
          .burden = Burden::default_for_users,
          .change = std::move(change),
          .notes = {"Tell the users first: a job that needs more must then ask for it."}};
}

/// The even share of a node's memory. If jobs use more, it is the least share that is enough.
std::int64_t enough_memory(double node_mb, double shares, double most_used_mb) {
  if (most_used_mb > 0) shares = std::clamp(std::floor(node_mb / most_used_mb), 1.0, shares);
  return std::max<std::int64_t>(static_cast<std::int64_t>(node_mb / shares), 1);
}

void propose_default_memory(const SiteToday& site, AdviceCandidates& all) {
  const Cluster& cluster = site.today.conf.cluster;
  if (!cluster.counts_memory || cluster.default_memory.mb > 0) return;
  const UnstatedMemory states_none(cluster, site.trace);
  std::optional<double> most_on_a_node_mb;
  double most_for_a_cpu_mb = 0;
  for (const TraceJob& job : site.trace.jobs) {
    if (!states_none(job)) continue;
    most_on_a_node_mb = std::max<double>(most_on_a_node_mb.value_or(0), job.used_mb);
    most_for_a_cpu_mb = std::max(most_for_a_cpu_mb, 1.0 * job.used_mb * std::max(job.nodes, 1) /
                                                        std::max(job.asked.cpus, 1));
  }
  if (!most_on_a_node_mb) return;
  const Tres leanest = std::ranges::min(cluster.nodes, {}, [](const Node& node) {
                         return mb_per_cpu(node.capacity);
                       }).capacity;
  // More for each CPU than a node has would shut out a job of many CPUs.
  const bool per_cpu = most_for_a_cpu_mb <= mb_per_cpu(leanest);
  const std::int64_t mb = enough_memory(static_cast<double>(leanest.mem_mb), leanest.cpus,
                                        per_cpu ? 0 : *most_on_a_node_mb);
  all.push_back(new_default(
      "default-memory",
      fmt::format("Give a job that states no memory {} {}, not its whole node's", memory_text(mb),
                  per_cpu ? "a CPU" : "a node"),
      {{EditOf::slurm_conf, per_cpu ? "DefMemPerCPU" : "DefMemPerNode", std::to_string(mb)}}));
  all.back().notes.emplace_back(
      "A job with --mem=0 looks the same in the trace, and would keep its whole node.");
}

void propose_default_time(const SiteToday& site, AdviceCandidates& all) {
  std::size_t jobs = 0;
  Seconds longest_s = 0;
  for (const TraceJob& job : site.trace.jobs) {
    if (job.limit_s != 0) continue;
    ++jobs;
    longest_s = std::max(longest_s, job.run_s);
  }
  if (!site.trace.has_limits || jobs * 20 < site.trace.jobs.size()) return;
  const Seconds step_s = longest_s < hour_s / 2 ? 5 * minute_s : hour_s;
  const Seconds limit_s = divided_up(2 * longest_s + 1, step_s) * step_s;
  const std::string limit = slurm_duration_text(limit_s);
  Change change;
  for (const Partition& partition : site.today.conf.cluster.partitions) {
    if (time_limit_in(partition, {}) > limit_s)
      change += {{EditOf::partition, "DefaultTime", limit, partition.name}};
  }
  all.push_back(new_default(
      "default-time",
      "Give a job that states no time a limit of " + limit + ", twice what any of them took",
      change));
}

/// A default that is above a GPU's share of its node leaves the other GPUs idle.
void propose_gpu_defaults(const SiteToday& site, const Partition& partition,
                          AdviceCandidates& all) {
  const SlurmConf& conf = site.today.conf;
  const Tres has = capacity_of(conf.cluster, partition);
  if (has.gpus == 0) return;
  GpuDefaults most;
  double most_used_mb = 0;
  for (const TraceJob& job : site.trace.jobs) {
    if (job.asked.gpus == 0 || partition_of(conf.cluster, site.trace, job) != &partition) continue;
    const GpuDefaults took = gpu_defaults_of(conf, site.trace, job);
    most = {std::max(most.cpus, took.cpus), std::max(most.mem_mb, took.mem_mb)};
    if (took.mem_mb > 0)
      most_used_mb = std::max(most_used_mb, 1.0 * job.used_mb * job.nodes / job.asked.gpus);
  }

  GpuDefaults fair = most;
  for (const NodeIndex index : partition.nodes) {
    const Tres& node = conf.cluster.nodes[index].capacity;
    if (node.gpus == 0) continue;
    fair = {std::min<std::int64_t>(fair.cpus, std::max(node.cpus / node.gpus, 1)),
            std::min(fair.mem_mb,
                     enough_memory(static_cast<double>(node.mem_mb), node.gpus, most_used_mb))};
  }
  Change change;
  Names amounts;
  if (fair.cpus < most.cpus) {
    change += {{EditOf::partition, "DefCpuPerGPU", std::to_string(fair.cpus), partition.name}};
    amounts.push_back(counted(fair.cpus, "CPU"));
  }
  if (fair.mem_mb < most.mem_mb) {
    change += {{EditOf::partition, "DefMemPerGPU", std::to_string(fair.mem_mb), partition.name}};
    amounts.push_back(memory_text(fair.mem_mb));
  }
  if (change.empty()) return;
  all.push_back(new_default("gpu-defaults",
                            fmt::format("In {}, give a job by default only {} for each GPU",
                                        partition.name, join(amounts, " and ")),
                            change));
  if (fair.cpus < most.cpus)
    all.back().notes.emplace_back("A job that kept more CPUs busy would run for longer.");
}

}  // namespace

void propose_defaults(const SiteToday& site, AdviceCandidates& all) {
  if (!site.lacks_room() || site.today.replaces_machine) return;
  propose_default_memory(site, all);
  propose_default_time(site, all);
  for (const Partition* const partition : site.partitions_with(lack_of_room()))
    propose_gpu_defaults(site, *partition, all);
}

}  // namespace sjp
