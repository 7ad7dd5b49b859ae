#include "model/causes/requirements.hpp"

#include "model/slurm/holding.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

Requirements::In sized_in(const Cluster& cluster, const Request& request,
                          PartitionIndex partition) {
  Requirements::In in = {partition, shape_in(cluster, cluster.partitions[partition], request)};
  const bool has_all_its_nodes = std::ssize(request.nodelist) >= in.shape.max_nodes;
  if (has_all_its_nodes || !request.exclude.empty()) {
    NodeSet(in.shape.nodes).for_each([&](NodeIndex node) {
      const std::string& name = cluster.nodes[node].name;
      if (contains(request.exclude, name) ||
          (has_all_its_nodes && !contains(request.nodelist, name)))
        in.shape.nodes.erase(node);
    });
  }
  in.total = expected_holding(cluster, in.shape).tres;
  return in;
}

}  // namespace

Requirements requirements_of(const Cluster& cluster, const Request& request,
                             std::span<const PartitionIndex> partitions) {
  Requirements required = {.nodes = NodeSet(cluster.nodes.size())};
  for (const PartitionIndex partition : partitions) {
    required.own.push_back(sized_in(cluster, request, partition));
    required.nodes |= required.own.back().shape.nodes;
  }
  for (PartitionIndex partition = 0; partition < cluster.partitions.size(); ++partition) {
    const Partition& other = cluster.partitions[partition];
    if (other.state != PartitionState::up || std::ranges::count(partitions, partition) > 0 ||
        required.nodes.contains_all(other.nodes))
      continue;
    Requirements::In in = sized_in(cluster, request, partition);
    for (const NodeIndex node : other.nodes) {
      if (request.gpus == 0 && cluster.nodes[node].capacity.gpus > 0) in.shape.nodes.erase(node);
    }
    const auto is_further = [&](NodeIndex node) { return !required.nodes.contains(node); };
    if (in.shape.nodes.any_also_in(in.shape.nodes, is_further))
      required.others.push_back(std::move(in));
  }
  return required;
}

bool lacks_default_memory(const Cluster& cluster, const Partition& partition, const JobSize& size) {
  return size.all_memory && !size.exclusive && default_memory(cluster, partition).mb == 0;
}

}  // namespace sjp
