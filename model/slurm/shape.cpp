#include "model/slurm/shape.hpp"

namespace sjp {
namespace {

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

}  // namespace

NodeSize size_of(const Cluster& cluster, const Node& node) {
  // Specialised cores can leave CPUs that are no whole number of units. Rounding up to a unit
  // could then pass the node's capacity.
  const std::int32_t unit = std::max(unit_cpus(cluster.allocation_unit, node), 1);
  return {.capacity = node.capacity, .unit_cpus = node.capacity.cpus % unit == 0 ? unit : 1};
}

std::vector<NodeSize> node_sizes(const Cluster& cluster) {
  std::vector<NodeSize> sizes;
  sizes.reserve(cluster.nodes.size());
  for (const Node& node : cluster.nodes) sizes.push_back(size_of(cluster, node));
  return sizes;
}

}  // namespace sjp
