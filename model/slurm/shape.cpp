#include "model/slurm/shape.hpp"

#include "model/slurm/constraint.hpp"

namespace sjp {

Shape shape_in(const Cluster& cluster, const Partition& partition, const Request& request) {
  const std::int32_t threads =
      partition.nodes.empty() ? 1 : cluster.nodes[partition.nodes[0]].threads_per_core;
  Shape shape{size_in(cluster, partition, request, threads),
              NodeSet(cluster.nodes.size()),
              {},
              request.reservation,
              request.licenses};
  shape.max_nodes = std::min(shape.max_nodes, partition.max_nodes);
  shape.most_cpus = std::min(shape.most_cpus, partition.max_cpus_per_node);
  for (const NodeIndex index : partition.nodes) {
    const Node& node = cluster.nodes[index];
    if (!request.constraint.empty() && !has_features(node.features, request.constraint)) continue;
    const NodeSize size = packed_size_of(cluster, node);
    if (shape.usable_cpus(size, size.capacity) > 0 &&
        could_hold(cluster, partition, node, shape.held(size, shape.least_cpus))) {
      shape.nodes.insert(index);
    }
  }
  return shape;
}

NodeSize packed_size_of(const Cluster& cluster, const Node& node) {
  NodeSize size = size_of(cluster, node);
  if (size.capacity.cpus % size.unit_cpus != 0) size.unit_cpus = 1;
  return size;
}

std::vector<NodeSize> node_sizes(const Cluster& cluster) {
  std::vector<NodeSize> sizes;
  sizes.reserve(cluster.nodes.size());
  for (const Node& node : cluster.nodes) sizes.push_back(packed_size_of(cluster, node));
  return sizes;
}

}  // namespace sjp
