// Rule `job-size`: what Slurm makes of a request, and what the job then holds on a node.
#pragma once

#include "model/slurm/job.hpp"

namespace sjp {

struct NodeSize {
  Tres capacity;
  /// CPUs are handed out in multiples of this: a thread, a core, a socket or the node.
  std::int32_t unit_cpus = 1;
};

[[nodiscard]] NodeSize size_of(const Cluster& cluster, const Node& node);

/// A request with a partition's defaults and `MaxMemPerCPU` applied.
struct JobSize {
  /// Over all its nodes.
  std::int32_t cpus = 1;
  /// On each node it takes a multiple of `task_cpus`, from `least_cpus` to `most_cpus`.
  std::int32_t task_cpus = 1;
  std::int32_t least_cpus = 1;
  std::int32_t most_cpus = no_cap;
  std::int32_t min_nodes = 1;
  std::int32_t max_nodes = no_cap;
  /// On each node.
  std::int32_t gpus = 0;
  bool has_gres = false;
  Gres gres{};
  /// Zero with `all_memory`, and on a cluster that counts none.
  Memory memory;
  bool all_memory = false;
  /// It takes every CPU and generic resource of its nodes.
  bool exclusive = false;
  /// Where memory is not counted, a node must still have as much as the job states.
  std::int64_t least_node_mb = 0;

  bool operator==(const JobSize&) const = default;

  /// The CPUs that a node has for it, whatever the job could use of them; zero if the node lacks
  /// anything else.
  [[nodiscard]] std::int32_t spare_cpus(const NodeSize& node, const Tres& free) const {
    if (free.cpus < least_cpus || free.gpus < gpus || (has_gres && !free.covers(gres))) return 0;
    if (exclusive && free.cpus != node.capacity.cpus) return 0;
    if (all_memory) return free.mem_mb == node.capacity.mem_mb ? free.cpus : 0;
    if (!memory.per_cpu) return free.mem_mb >= memory.mb ? free.cpus : 0;
    if (free.cpus * memory.mb <= free.mem_mb) return free.cpus;
    if (exclusive) return 0;
    const auto cpus_with_memory = static_cast<std::int32_t>(free.mem_mb / memory.mb);
    return cpus_with_memory - (cpus_with_memory % node.unit_cpus);
  }

  /// The CPUs that its tasks could use on a node. More free space never gives less.
  [[nodiscard]] std::int32_t usable_cpus(const NodeSize& node, const Tres& free) const {
    std::int32_t usable = std::min(spare_cpus(node, free), most_cpus);
    if (task_cpus > 1 && usable != most_cpus) usable -= usable % task_cpus;
    return usable >= least_cpus ? usable : 0;
  }

  /// What it holds of a node on which its tasks use `used_cpus`.
  [[nodiscard]] Tres held(const NodeSize& node, std::int32_t used_cpus) const {
    Tres amount = {.cpus = used_cpus, .gpus = gpus, .mem_mb = memory.mb, .gres = gres};
    if (exclusive) {
      widen_to(node.capacity, amount);
    } else if (node.unit_cpus > 1) {
      amount.cpus = (used_cpus + node.unit_cpus - 1) / node.unit_cpus * node.unit_cpus;
    }
    if (memory.per_cpu) amount.mem_mb *= amount.cpus;
    if (all_memory) amount.mem_mb = node.capacity.mem_mb;
    return amount;
  }

  /// A node of 1 MB has not said how much it has.
  [[nodiscard]] bool is_large_enough(const Node& node) const {
    return node.capacity.mem_mb >= least_node_mb || node.capacity.mem_mb <= 1;
  }

  /// Everything but memory.
  static void widen_to(const Tres& capacity, Tres& amount);
};

/// Under `CR_ONE_TASK_PER_CORE` a task takes whole cores, so the size turns on `threads_per_core`.
[[nodiscard]] JobSize size_in(const Cluster& cluster, const Partition& partition,
                              const Request& request, std::int32_t threads_per_core = 1);

/// Every number of the request that its size turns on.
using SizeKey = std::array<std::int64_t, 11>;
[[nodiscard]] SizeKey size_key(const Request& request);

[[nodiscard]] Seconds time_limit_in(const Partition& partition, const Request& request);
/// With `mb` 0, all of the node's.
[[nodiscard]] Memory memory_in(const Cluster& cluster, const Partition& partition,
                               const Request& request);
[[nodiscard]] Memory default_memory(const Cluster& cluster, const Partition& partition);
[[nodiscard]] Memory max_memory(const Cluster& cluster, const Partition& partition);

/// The most that the job could hold on that node, which is all of it unless it must have several.
/// It may be more than the node has. `size` is `size_in` the partition.
[[nodiscard]] Tres need_on(const Cluster& cluster, const Node& node, const JobSize& size);

/// The same from the request.
[[nodiscard]] Tres need_on(const Cluster& cluster, const Partition& partition, const Node& node,
                           const Request& request);

/// The same for a job that is in the queue, under the first of its partitions.
[[nodiscard]] Tres queued_need_on(const Cluster& cluster, const Node& node, const Request& request);

/// The tasks and the CPUs asked for, before any rounding.
[[nodiscard]] std::int32_t asked_tasks(const Request& request);
[[nodiscard]] std::int32_t asked_cpus(const Request& request);

/// The CPUs and memory of a queued job, before rounding to any node's cores.
[[nodiscard]] Tres least_need(const Request& request, const Cluster& cluster);

/// The same over all its nodes.
[[nodiscard]] Tres asked_over_nodes(const Request& request, const Cluster& cluster);

/// Over all its nodes: what the job holds, or else what it asks for.
[[nodiscard]] Tres size_of(const JobDetail& detail, const Cluster& cluster);

/// Whether the node, when empty, could give a job of this partition that much.
[[nodiscard]] bool could_hold(const Cluster& cluster, const Partition& partition, const Node& node,
                              const Tres& need);

/// The shape without its memory, on a cluster that counts none.
[[nodiscard]] inline Tres as_counted(const Cluster& cluster, Tres shape) {
  if (!cluster.counts_memory) shape.mem_mb = 0;
  return shape;
}

[[nodiscard]] inline double mb_per_cpu(const Tres& amount) {
  return static_cast<double>(amount.mem_mb) / (amount.cpus > 0 ? amount.cpus : 1);
}

}  // namespace sjp
