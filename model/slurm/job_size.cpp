#include "model/slurm/job_size.hpp"

#include <algorithm>

namespace sjp {
namespace {

// Far above any node, and low enough that CPUs times MB cannot overflow.
constexpr std::int64_t most_cpus = 1 << 20;
constexpr std::int64_t most_mb = std::int64_t{1} << 40;

std::int32_t bounded(std::int64_t cpus) {
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(cpus, 1, most_cpus));
}

std::int64_t divided_up(std::int64_t amount, std::int64_t unit) {
  return (amount + unit - 1) / unit;
}

std::int32_t rounded_up(std::int64_t cpus, std::int32_t unit) {
  return unit > 1 ? bounded(divided_up(cpus, unit) * unit) : bounded(cpus);
}

std::int32_t task_count(const Request& request) {
  return bounded(request.tasks > 0 ? request.tasks : request.tasks_per_node);
}

/// Slurm meets `MaxMemPerCPU` by giving the job more CPUs.
void obey_max_per_cpu(Terms& terms, std::int64_t max_mb) {
  if (!terms.memory.per_cpu) {
    terms.cpus = std::max(terms.cpus, bounded(divided_up(terms.memory.mb, max_mb)));
  } else if (terms.memory.mb > max_mb) {
    const std::int64_t factor = divided_up(terms.memory.mb, max_mb);
    terms.cpus = bounded(terms.cpus * factor);
    terms.memory.mb = divided_up(terms.memory.mb, factor);
  }
}

std::int32_t cpus_on(const Cluster& cluster, const Node& node, const Terms& terms) {
  if (terms.whole_node) return std::max(terms.cpus, node.capacity.cpus);
  switch (cluster.allocation_unit) {
    case AllocationUnit::core:
      if (!cluster.one_task_per_core) return rounded_up(terms.cpus, node.threads_per_core);
      return bounded(std::int64_t{terms.tasks} *
                     rounded_up(divided_up(terms.cpus, terms.tasks), node.threads_per_core));
    case AllocationUnit::socket:
      return rounded_up(terms.cpus, node.capacity.cpus / std::max(node.sockets, 1));
    default:
      return terms.cpus;
  }
}

}  // namespace

std::int32_t asked_cpus(const Request& request) {
  const std::int64_t by_tasks = std::int64_t{task_count(request)} * bounded(request.cpus_per_task);
  return bounded(std::max<std::int64_t>(by_tasks, request.min_cpus));
}

Memory default_memory(const Cluster& cluster, const Partition& partition) {
  return partition.default_memory.mb > 0 ? partition.default_memory : cluster.default_memory;
}

Memory max_memory(const Cluster& cluster, const Partition& partition) {
  return partition.max_memory.mb > 0 ? partition.max_memory : cluster.max_memory;
}

Terms terms_in(const Cluster& cluster, const Partition& partition, const Request& request) {
  Terms terms{
      .tasks = task_count(request),
      .cpus = asked_cpus(request),
      .gpus = request.gpus,
      .memory = request.memory.value_or(default_memory(cluster, partition)),
      .limit_s =
          request.time_limit_s.value_or(partition.default_time_s.value_or(partition.max_time_s)),
      .whole_node = request.exclusive || partition.over_subscribe == OverSubscribe::exclusive ||
                    cluster.allocation_unit == AllocationUnit::node};
  terms.memory.mb = std::clamp<std::int64_t>(terms.memory.mb, 0, most_mb);
  terms.limit_s = std::clamp<Seconds>(terms.limit_s, 0, unlimited);
  const Memory most = max_memory(cluster, partition);
  if (most.per_cpu && most.mb > 0) obey_max_per_cpu(terms, std::min(most.mb, most_mb));
  return terms;
}

Tres need_on(const Cluster& cluster, const Node& node, const Terms& terms) {
  Tres need{.cpus = cpus_on(cluster, node, terms), .gpus = terms.gpus};
  if (!cluster.counts_memory) return need;
  need.mem_mb = terms.memory.mb == 0   ? node.capacity.mem_mb
                : terms.memory.per_cpu ? terms.memory.mb * need.cpus
                                       : terms.memory.mb;
  return need;
}

Tres queued_need_on(const Cluster& cluster, const Node& node, const Request& request) {
  static const Partition unknown;
  const auto index =
      request.partitions.empty() ? std::nullopt : cluster.find_partition(request.partitions[0]);
  const Partition& partition = index ? cluster.partitions[*index] : unknown;
  return need_on(cluster, node, terms_in(cluster, partition, request));
}

Tres least_need(const Request& request, const Cluster& cluster) {
  const Memory memory = request.memory.value_or(Memory{});
  const std::int32_t cpus = asked_cpus(request);
  const std::int64_t mem_mb = std::min(memory.mb, most_mb) * (memory.per_cpu ? cpus : 1);
  return as_counted(cluster, {.cpus = cpus, .gpus = request.gpus, .mem_mb = mem_mb});
}

bool could_hold(const Cluster& cluster, const Partition& partition, const Node& node,
                const Tres& need) {
  const Memory most = max_memory(cluster, partition);
  const bool too_much_memory = most.mb > 0 && !most.per_cpu && need.mem_mb > most.mb;
  return node.capacity.covers(need) && need.cpus <= partition.max_cpus_per_node && !too_much_memory;
}

Tres size_of(const JobDetail& detail, const Cluster& cluster) {
  Tres size;
  for (const NodeAllocation& share : detail.shares) size += share.held;
  if (!detail.shares.empty()) return size;
  size = least_need(detail.request, cluster);
  const std::int32_t nodes = std::max(detail.request.min_nodes, 1);
  size.gpus *= nodes;
  if (!detail.request.memory.value_or(Memory{}).per_cpu) size.mem_mb *= nodes;
  return size;
}

}  // namespace sjp
