#include "model/slurm/job_size.hpp"

#include <algorithm>

namespace sjp {
namespace {

std::int32_t bounded(std::int64_t count) {
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(count, 1, max_job_cpus));
}

std::int32_t unit_cpus(AllocationUnit unit, const Node& node) {
  switch (unit) {
    case AllocationUnit::cpu:
      return 1;
    case AllocationUnit::core:
      return node.threads_per_core;
    case AllocationUnit::socket:
      return node.capacity.cpus / std::max(node.sockets, 1);
    case AllocationUnit::node:
      break;
  }
  return node.capacity.cpus;
}

/// Tasks, nodes and CPUs. Each CPU asked for becomes `factor` of them, and a task takes a multiple
/// of `task_unit`.
JobSize counted_size(const Request& request, std::int64_t factor, std::int32_t task_unit) {
  const std::int64_t per_node = std::min(request.tasks_per_node, max_job_cpus);
  const std::int64_t task_cpus =
      bounded(divided_up(bounded(request.cpus_per_task) * factor, task_unit) * task_unit);
  std::int64_t nodes =
      bounded(std::max<std::int64_t>(request.min_nodes, std::ssize(request.nodelist)));
  if (per_node > 0)
    nodes = std::max<std::int64_t>(nodes, bounded(divided_up(request.tasks, per_node)));
  const std::int64_t tasks = bounded(
      request.tasks > 0 ? std::max<std::int64_t>(request.tasks, nodes) : nodes * bounded(per_node));

  JobSize size = {.cpus = bounded(std::max(tasks * task_cpus, request.min_cpus * factor)),
                  .task_cpus = bounded(task_cpus),
                  .least_cpus = bounded(task_cpus),
                  .min_nodes = bounded(nodes),
                  .max_nodes = bounded(per_node > 0 ? nodes : tasks)};
  if (request.max_nodes > 0) size.max_nodes = std::min(size.max_nodes, request.max_nodes);
  if (size.max_nodes == 1) {
    size.least_cpus = size.cpus;
    if (size.cpus % size.task_cpus != 0) size.task_cpus = 1;
  } else if (per_node > 0) {
    size.least_cpus = bounded(tasks / nodes * task_cpus);
    size.most_cpus = bounded(std::max(per_node * task_cpus, divided_up(size.cpus, nodes)));
  }
  return size;
}

}  // namespace

void JobSize::widen_to(const Tres& capacity, Tres& amount) {
  amount = most_of(amount, {.cpus = capacity.cpus, .gpus = capacity.gpus, .gres = capacity.gres});
}

NodeSize size_of(const Cluster& cluster, const Node& node) {
  return {.capacity = node.capacity,
          .unit_cpus = std::max(unit_cpus(cluster.allocation_unit, node), 1)};
}

JobSize size_in(const Cluster& cluster, const Partition& partition, const Request& request,
                std::int32_t threads_per_core) {
  Memory memory = memory_in(cluster, partition, request);
  // Slurm meets `MaxMemPerCPU` by giving the job more CPUs, rather than less memory.
  const Memory most = max_memory(cluster, partition);
  const std::int64_t cpus_for_memory =
      most.per_cpu && most.mb > 0 ? bounded(divided_up(memory.mb, most.mb)) : 1;
  const std::int64_t factor = memory.per_cpu ? cpus_for_memory : 1;
  if (factor > 1) memory.mb = divided_up(memory.mb, factor);

  const bool takes_cores =
      cluster.one_task_per_core && cluster.allocation_unit == AllocationUnit::core;
  JobSize size = counted_size(request, factor, takes_cores ? threads_per_core : 1);
  if (!memory.per_cpu && cpus_for_memory > size.least_cpus) {
    // From 24.11 each of a node's tasks gets the same number.
    const std::int64_t tasks = cluster.version < SlurmVersion{24, 11} ? 1
                               : request.tasks_per_node > 0
                                   ? request.tasks_per_node
                                   : divided_up(asked_tasks(request), size.min_nodes);
    size.task_cpus = 1;
    size.least_cpus = bounded(divided_up(cpus_for_memory, tasks) * tasks);
    size.most_cpus = std::max(size.most_cpus, size.least_cpus);
    size.cpus = std::max(size.cpus, bounded(std::int64_t{size.least_cpus} * size.min_nodes));
  }
  size.gpus = request.gpus;
  size.has_gres = !request.gres.empty();
  if (size.has_gres) size.gres = gres_of(cluster.gres, request.gres);
  size.all_memory = cluster.counts_memory && memory.mb == 0;
  if (cluster.counts_memory && !size.all_memory) size.memory = memory;
  if (!cluster.counts_memory) size.least_node_mb = memory.mb;
  size.exclusive = request.exclusive || partition.over_subscribe == OverSubscribe::exclusive;
  return size;
}

SizeKey size_key(const Request& request) {
  const Memory memory = request.memory.value_or(Memory{.mb = -1});
  return {request.tasks,
          request.cpus_per_task,
          request.tasks_per_node,
          request.min_cpus,
          request.min_nodes,
          request.max_nodes,
          memory.mb,
          memory.per_cpu,
          request.gpus,
          request.nodes_with_fewer_gpus,
          request.exclusive};
}

Seconds time_limit_in(const Partition& partition, const Request& request) {
  if (request.time_limit_s > 0) return std::min(*request.time_limit_s, unlimited);
  return std::min(partition.default_time_s.value_or(unlimited), partition.max_time_s);
}

Memory memory_in(const Cluster& cluster, const Partition& partition, const Request& request) {
  const Memory memory = request.memory.value_or(default_memory(cluster, partition));
  return {.mb = std::clamp<std::int64_t>(memory.mb, 0, max_job_mb), .per_cpu = memory.per_cpu};
}

Memory default_memory(const Cluster& cluster, const Partition& partition) {
  return partition.default_memory.mb > 0 ? partition.default_memory : cluster.default_memory;
}

Memory max_memory(const Cluster& cluster, const Partition& partition) {
  return partition.max_memory.mb > 0 ? partition.max_memory : cluster.max_memory;
}

Tres need_on(const Cluster& cluster, const Node& node, const JobSize& size) {
  const std::int64_t elsewhere = std::int64_t{size.min_nodes - 1} * size.least_cpus;
  return size.held(size_of(cluster, node),
                   std::max(size.least_cpus, bounded(size.cpus - elsewhere)));
}

Tres need_on(const Cluster& cluster, const Partition& partition, const Node& node,
             const Request& request) {
  return need_on(cluster, node, size_in(cluster, partition, request, node.threads_per_core));
}

Tres queued_need_on(const Cluster& cluster, const Node& node, const Request& request) {
  static const Partition unknown;
  const auto index =
      request.partitions.empty() ? std::nullopt : cluster.find_partition(request.partitions[0]);
  const Partition& partition = index ? cluster.partitions[*index] : unknown;
  return need_on(cluster, partition, node, request);
}

std::int32_t asked_tasks(const Request& request) {
  return bounded(request.tasks > 0 ? request.tasks : request.tasks_per_node);
}

std::int32_t asked_cpus(const Request& request) {
  const std::int64_t by_tasks = std::int64_t{asked_tasks(request)} * bounded(request.cpus_per_task);
  return bounded(std::max<std::int64_t>(by_tasks, request.min_cpus));
}

Tres least_need(const Request& request, const Cluster& cluster) {
  const Memory memory = request.memory.value_or(Memory{});
  const std::int32_t cpus = asked_cpus(request);
  const std::int64_t mem_mb = std::min(memory.mb, max_job_mb) * (memory.per_cpu ? cpus : 1);
  return as_counted(cluster, {.cpus = cpus, .gpus = request.gpus, .mem_mb = mem_mb});
}

bool could_hold(const Cluster& cluster, const Partition& partition, const Node& node,
                const Tres& need) {
  const Memory most = max_memory(cluster, partition);
  const bool too_much_memory = most.mb > 0 && !most.per_cpu && need.mem_mb > most.mb;
  return node.capacity.covers(need) && need.cpus <= partition.max_cpus_per_node && !too_much_memory;
}

Tres asked_over_nodes(const Request& request, const Cluster& cluster) {
  Tres size = least_need(request, cluster);
  const std::int32_t nodes = std::max(request.min_nodes, 1);
  size.gpus *= nodes;
  if (!request.memory.value_or(Memory{}).per_cpu) size.mem_mb *= nodes;
  return size;
}

Tres size_of(const JobDetail& detail, const Cluster& cluster) {
  Tres size;
  for (const NodeAllocation& share : detail.shares) size += share.held;
  return detail.shares.empty() ? asked_over_nodes(detail.request, cluster) : size;
}

}  // namespace sjp
