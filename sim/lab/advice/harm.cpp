#include "sim/lab/advice/harm.hpp"

#include <algorithm>

#include "model/slurm/job_size.hpp"
#include "sim/lab/change/as_recorded.hpp"

namespace sjp {
namespace {

/// Accounting samples a job's memory only now and then, so a shorter one may have no `MaxRSS`.
constexpr Seconds least_sampled_s = minute_s;

/// The memory that is the job's own on each of its nodes. Where Slurm counts none, that is the
/// share which goes with its CPUs.
double memory_on_a_node(const Cluster& cluster, const Trace& trace, const TraceJob& job) {
  const Partition* const partition = partition_of(cluster, trace, job);
  if (partition == nullptr) return 0;
  const Tres& node = cluster.nodes[partition->nodes.front()].capacity;
  const double nodes = std::max(job.nodes, 1);
  const bool is_whole = job.exclusive || partition->over_subscribe == OverSubscribe::exclusive;
  const double cpus = is_whole ? node.cpus : job.asked.cpus / nodes;
  if (!cluster.counts_memory) return cpus * static_cast<double>(max_job_mb) / node.cpus;
  // As `resize_jobs` has it, one that held no memory has a megabyte.
  if (job.all_memory || (job.holds_no_memory && job.asked.mem_mb == std::max(job.nodes, 1)))
    return max_job_mb;
  if (job.asked.mem_mb > 0) return static_cast<double>(job.asked.mem_mb) / nodes;
  const Memory usual = default_memory(cluster, *partition);
  return usual.mb == 0 ? max_job_mb : static_cast<double>(usual.mb) * (usual.per_cpu ? cpus : 1);
}

}  // namespace

Doubt harm_of(const Case& changed, const Case& today) {
  if (!today.workload.recorded) return Doubt::none;
  const Trace& before = *today.workload.recorded;
  const Trace& after = *changed.workload.recorded;
  const Cluster& cluster = changed.scenario.conf.cluster;
  if (&before == &after && cluster == today.scenario.conf.cluster) return Doubt::none;
  Doubt doubt = Doubt::none;
  for (std::size_t at = 0; at < before.jobs.size(); ++at) {
    const TraceJob& job = after.jobs[at];
    double mb = memory_on_a_node(cluster, after, job);
    if (mb >= memory_on_a_node(today.scenario.conf.cluster, before, before.jobs[at])) continue;
    if (!cluster.counts_memory) {
      const Node& node = cluster.nodes[partition_of(cluster, after, job)->nodes.front()];
      // A node of 1 MB has not said how much it has.
      if (node.capacity.mem_mb <= 1) return Doubt::unchecked;
      mb *= static_cast<double>(node.capacity.mem_mb) / static_cast<double>(max_job_mb);
    }
    if (job.used_mb > mb) return Doubt::kills_jobs;
    if (job.used_mb == 0 && job.run_s >= least_sampled_s) doubt = Doubt::unchecked;
  }
  return doubt;
}

}  // namespace sjp
