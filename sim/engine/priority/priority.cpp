#include "sim/engine/priority/priority.hpp"

namespace sjp::engine {
namespace {

/// The CPUs that it would be given, were all its nodes like the first. From 24.11 Slurm goes by
/// those asked for.
std::int32_t given_cpus(const Cluster& cluster, const Shape& shape) {
  if (cluster.version >= SlurmVersion{.year = 24, .month = 11}) return shape.cpus;
  std::int32_t unit = 1;
  shape.nodes.any_also_in(shape.nodes, [&](NodeIndex node) {
    unit = shape.held(size_of(cluster, cluster.nodes[node]), 1).cpus;
    return true;
  });
  const auto units = [unit](std::int32_t cpus) { return (cpus + unit - 1) / unit; };
  const std::int64_t on_least_nodes = std::int64_t{shape.min_nodes} * units(shape.least_cpus);
  return static_cast<std::int32_t>(std::max<std::int64_t>(units(shape.cpus), on_least_nodes) *
                                   unit);
}

double job_size_factor(const SlurmConf& conf, const Shape& shape, Seconds limit_s) {
  const auto all_nodes = static_cast<double>(conf.cluster.nodes.size());
  const auto all_cpus = static_cast<double>(conf.cluster.capacity().cpus);
  const double of_nodes = shape.min_nodes / all_nodes;
  const double of_cpus = given_cpus(conf.cluster, shape) / all_cpus;
  double size = (of_nodes + of_cpus) / 2;
  if (conf.priority.small_relative_to_time) {
    const Seconds minutes = (limit_s + minute_s - 1) / minute_s;
    size = std::max(of_nodes, of_cpus) / static_cast<double>(minutes);
  }
  return std::clamp(conf.priority.favor_small ? 1 - size : size, 0.0, 1.0);
}

double partition_factor(const SlurmConf& conf, const Partition& partition) {
  if (!conf.priority.normal_partition) return partition.priority_job_factor;
  std::int32_t highest = 1;
  for (const Partition& other : conf.cluster.partitions) {
    highest = std::max(highest, other.priority_job_factor);
  }
  return static_cast<double>(partition.priority_job_factor) / highest;
}

double weighted_tres(const SlurmConf& conf, const Partition& partition, const Shape& shape) {
  const PriorityPolicy& policy = conf.priority;
  Tres all;
  for (const NodeIndex node : partition.nodes) all += conf.cluster.nodes[node].capacity;
  const auto factor = [&policy](std::int64_t asked, std::int64_t total) {
    if (!policy.normal_tres) return static_cast<double>(asked);
    return total > 0 ? static_cast<double>(asked) / static_cast<double>(total) : 0;
  };
  const std::int64_t nodes = shape.min_nodes;
  const std::int64_t mem_mb = shape.memory.mb * (shape.memory.per_cpu ? shape.cpus : nodes);
  return (policy.weight_cpu * factor(shape.cpus, all.cpus)) +
         (policy.weight_mem * factor(mem_mb, all.mem_mb)) +
         (policy.weight_gpu * factor(shape.gpus * nodes, all.gpus)) +
         (policy.weight_node * factor(nodes, std::ssize(partition.nodes)));
}

}  // namespace

double request_priority(const SlurmConf& conf, PartitionIndex partition, const Shape& shape,
                        Seconds limit_s) {
  const PriorityPolicy& policy = conf.priority;
  if (!policy.multifactor) return 0;
  const Partition& own = conf.cluster.partitions[partition];
  return (policy.weight_job_size * job_size_factor(conf, shape, limit_s)) +
         (policy.weight_partition * partition_factor(conf, own)) + weighted_tres(conf, own, shape);
}

Priorities::Priorities(const PriorityPolicy& policy, const Accounting& accounting, Time start_at)
    : policy_(policy), fair_share_(policy, start_at), refreshed_at_(start_at) {
  std::uint32_t highest = 1;
  for (const Qos& qos : accounting.qos) highest = std::max(highest, qos.priority);
  qos_weight_ = policy.weight_qos / (policy.normal_qos ? highest : 1);
  weight_per_second_ =
      policy.weight_age / static_cast<double>(std::max<Seconds>(policy.max_age_s, 1));
  if (policy.multifactor) next_refresh_at_ = start_at + std::max<Seconds>(policy.calc_period_s, 1);
}

void Priorities::refresh(Time now) {
  const Seconds period_s = std::max<Seconds>(policy_.calc_period_s, 1);
  refreshed_at_ = now - ((now - refreshed_at_) % period_s);
  next_refresh_at_ = refreshed_at_ + period_s;
  if (weighs_usage()) fair_share_.refresh(refreshed_at_);
}

}  // namespace sjp::engine
