// Rule `job-size`: what Slurm makes of a request that runs on one node.
#pragma once

#include "model/slurm/job.hpp"

namespace sjp {

/// A request with a partition's defaults and `MaxMemPerCPU` applied.
struct Terms {
  std::int32_t tasks = 1;
  std::int32_t cpus = 1;
  std::int32_t gpus = 0;
  /// With `mb` 0, all of the node's.
  Memory memory;
  Seconds limit_s = unlimited;
  bool whole_node = false;

  bool operator==(const Terms&) const = default;
};

/// The CPUs asked for, before any rounding.
[[nodiscard]] std::int32_t asked_cpus(const Request& request);

[[nodiscard]] Memory default_memory(const Cluster& cluster, const Partition& partition);
[[nodiscard]] Memory max_memory(const Cluster& cluster, const Partition& partition);

[[nodiscard]] Terms terms_in(const Cluster& cluster, const Partition& partition,
                             const Request& request);

/// What the job would hold on that node, after rounding to cores, sockets or the whole node.
/// It may be more than the node has.
[[nodiscard]] Tres need_on(const Cluster& cluster, const Node& node, const Terms& terms);

/// The same for a job that is in the queue, under the first of its partitions.
[[nodiscard]] Tres queued_need_on(const Cluster& cluster, const Node& node, const Request& request);

/// The CPUs and memory of a queued job, before rounding to any node's cores.
[[nodiscard]] Tres least_need(const Request& request, const Cluster& cluster);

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
