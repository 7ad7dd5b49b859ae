// A job keeps the CPUs, memory and time that it would have had at home.
#include <algorithm>

#include "model/placement/filter/filter.hpp"

namespace sjp {
namespace {

bool fits_at_home(const SizedJob& job) {
  return std::ranges::any_of(job.needs_at_home, [](const auto& need) { return need.has_value(); });
}

/// Whether its nodes round to whole cores as some of home's do.
bool rounds_as_home(const Candidacy& it) {
  const Site& site = it.job.site;
  if (site.cluster.allocation_unit != AllocationUnit::core) return true;
  const auto threads = [&](const NodeKind& kind) {
    return site.cluster.nodes[kind.example].threads_per_core;
  };
  return std::ranges::all_of(site.partitions[it.index].kinds, [&](const NodeKind& kind) {
    return std::ranges::count(site.partitions[it.job.home_index].kinds, threads(kind), threads) > 0;
  });
}

/// The queue shows a job's CPUs as `MaxMemPerCPU` raised them; elsewhere they would fall back.
bool may_have_been_raised(const Candidacy& it) {
  const SizedJob& job = it.job;
  const Cluster& cluster = job.site.cluster;
  const Memory most = max_memory(cluster, job.home());
  if (job.queued_in.empty() || !most.per_cpu || most == max_memory(cluster, it.partition))
    return false;
  const Memory memory = memory_in(cluster, job.home(), job.request);
  return job.size.cpus > 1 && 2 * (memory.mb / (memory.per_cpu ? 1 : job.size.cpus)) >= most.mb;
}

bool has_other_defaults(const Candidacy& it) {
  const SizedJob& job = it.job;
  const Cluster& cluster = job.site.cluster;
  const Partition& home = job.home();
  if (time_limit_in(it.partition, job.request) != job.limit_s ||
      it.partition.other_sizing != home.other_sizing ||
      memory_in(cluster, it.partition, job.request) != memory_in(cluster, home, job.request)) {
    return true;
  }
  // Most partitions agree in all else that sizes a job.
  const bool may_differ = it.partition.max_memory != home.max_memory ||
                          it.partition.over_subscribe != home.over_subscribe;
  return may_differ && size_in(cluster, it.partition, job.request) != job.size;
}

bool resizes(const Candidacy& it) {
  const SizedJob& job = it.job;
  if (it.index == job.home_index) return false;
  if (has_other_defaults(it) || may_have_been_raised(it)) return true;
  // Near `MaxCPUsPerNode`, Slurm gives a job fewer CPUs than `--mincpus` asks for.
  const std::int64_t tasks = asked_tasks(job.request);
  if ((job.gets_only_partitions ||
       job.request.min_cpus > tasks * std::max(job.request.cpus_per_task, 1)) &&
      it.partition.max_cpus_per_node != job.home().max_cpus_per_node) {
    return true;
  }
  // Tasks that spread over nodes are rounded up on each.
  if (((tasks > 1 && job.request.max_nodes != 1) || job.size.min_nodes > 1) && !rounds_as_home(it))
    return true;
  // Whole cores and whole nodes differ in size from one kind of node to the next.
  const auto is_new = [&](const auto& need) {
    return need && std::ranges::find(job.needs_at_home, need) == job.needs_at_home.end();
  };
  return fits_at_home(job) && std::ranges::any_of(it.needs, is_new);
}

}  // namespace

std::string_view bar_resizing(const Candidacy& it) {
  return resizes(it) ? "it would change the job's CPUs, memory or time" : "";
}

bool differs_from_home(const Candidacy& candidacy) {
  const Qos* qos = candidacy.job.site.accounting.find_qos(candidacy.partition.qos);
  return (qos != nullptr && qos->limits.caps_submissions()) || resizes(candidacy) ||
         (!fits_at_home(candidacy.job) && !rounds_as_home(candidacy));
}

}  // namespace sjp
