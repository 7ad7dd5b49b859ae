#include "sim/replay/pool.hpp"

namespace sjp::engine {

SlurmConf pooled(SlurmConf conf) {
  Cluster& cluster = conf.cluster;
  Tres capacity = cluster.capacity();
  for (const NodeIndex node : conf.unavailable_nodes) capacity -= cluster.nodes[node].capacity;
  conf.unavailable_nodes.clear();
  conf.preemption = {};
  cluster.nodes = {{.name = "pool", .capacity = capacity}};
  cluster.partitions = {{.name = "pool", .nodes = {0}, .is_default = true}};
  cluster.allocation_unit = AllocationUnit::cpu;
  return conf;
}

Pool::Pool(const Machine& idle_machine)
    : machine_(idle_machine), outlook_(idle_machine.allocations()), chooser_(idle_machine) {}

std::shared_ptr<const SizedRequest> Pool::demand_for(
    const std::shared_ptr<const SizedRequest>& real) {
  if (real->options.empty()) return real;
  std::shared_ptr<const SizedRequest>& made = made_[real];
  if (made) return made;

  const PartitionRequest& first = *real->options.front();
  const UsableNodes room = {.nodes = first.shape.nodes, .free = machine_.allocations().free()};
  outlook_.begin(first.shape, room);
  Tres total;
  for (const NodeAllocation& share : chooser_.choose(NodeRule::first_fit, first.shape, outlook_)) {
    total += share.held;
  }
  const JobSize size{.cpus = total.cpus,
                     .least_cpus = total.cpus,
                     .max_nodes = 1,
                     .gpus = total.gpus,
                     .has_gres = total.has_gres(),
                     .gres = total.gres,
                     .memory = {.mb = total.mem_mb}};
  PartitionRequest option = {.shape = {size, NodeSet(1), {}, {}, first.shape.licenses},
                             .priority = first.priority,
                             .expected = first.expected};
  option.shape.nodes.insert(0);
  made = std::make_shared<const SizedRequest>(
      SizedRequest{{std::make_shared<const PartitionRequest>(option)}});
  return made;
}

}  // namespace sjp::engine
