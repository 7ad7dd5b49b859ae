#include "model/slurm/shape.hpp"

#include "model/util/strings.hpp"

namespace sjp {

bool has_features(const Names& features, std::string_view constraint) {
  struct Level {
    bool value = true;
    bool next_is_or = false;

    void add(bool term) { value = next_is_or ? value || term : value && term; }
  };
  std::vector<Level> levels(1);
  const auto close_level = [&levels] {
    const bool value = levels.back().value;
    levels.pop_back();
    levels.back().add(value);
  };
  while (!constraint.empty()) {
    const std::size_t length = std::min(constraint.find_first_of("&,|()[]"), constraint.size());
    const std::string_view term = constraint.substr(0, length);
    const std::string_view name = trim(term.substr(0, term.find('*')));
    if (!name.empty()) levels.back().add(contains(features, name));
    if (length == constraint.size()) break;
    const char sign = constraint[length];
    if (sign == '(' || sign == '[') {
      levels.emplace_back();
    } else if (sign != ')' && sign != ']') {
      levels.back().next_is_or = sign == '|';
    } else if (levels.size() > 1) {
      close_level();
    }
    constraint.remove_prefix(length + 1);
  }
  while (levels.size() > 1) close_level();
  return levels.back().value;
}

namespace {

void spread_gpus_unevenly(const Cluster& cluster, const Request& request, Shape& shape) {
  shape.richer_nodes = shape.min_nodes - request.nodes_with_fewer_gpus;
  shape.extra.gpus = 1;
  // With several types, there is no telling which of them is the odd one.
  for (const NamedCount& gres : request.gres) {
    if (gres.name.starts_with("gpu:") && gres.count == request.gpus)
      shape.extra.gres = gres_of(cluster.gres, {{gres.name, 1}});
  }
  shape.gres = (Tres{.gres = shape.gres} - shape.extra).gres;
  --shape.gpus;
}

}  // namespace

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
  shape.states_one_node = shape.max_nodes == 1 &&
                          std::max({request.max_nodes, request.tasks, request.tasks_per_node}) > 0;
  if (request.nodes_with_fewer_gpus > 0 && !shape.exclusive)
    spread_gpus_unevenly(cluster, request, shape);
  for (const NodeIndex index : partition.nodes) {
    const Node& node = cluster.nodes[index];
    if (!request.constraint.empty() && !has_features(node.features, request.constraint)) continue;
    const NodeSize size = packed_size_of(cluster, node);
    if (shape.usable_cpus(size, size.capacity) > 0 && shape.is_large_enough(node) &&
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
