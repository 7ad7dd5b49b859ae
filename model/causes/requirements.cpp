#include "model/causes/requirements.hpp"

#include "model/slurm/access.hpp"
#include "model/slurm/holding.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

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
  const Holding held = expected_holding(cluster, in.shape);
  in.total = held.tres;
  in.node_count = held.nodes;
  return in;
}

bool has_nodes_beyond(const Requirements::In& in, const NodeSet& nodes) {
  return in.shape.nodes.any_also_in(in.shape.nodes,
                                    [&](NodeIndex node) { return !nodes.contains(node); });
}

void add_unconstrained(const Cluster& cluster, Request request, Requirements& required) {
  Names flags;
  if (!request.constraint.empty()) flags.push_back("--constraint=" + request.constraint);
  if (!request.nodelist.empty())
    flags.push_back("--nodelist=" + compress_hostlist(request.nodelist));
  if (!request.exclude.empty()) flags.push_back("--exclude=" + compress_hostlist(request.exclude));
  if (flags.empty()) return;
  request.min_nodes =
      std::max(request.min_nodes, static_cast<std::int32_t>(request.nodelist.size()));
  request.constraint.clear();
  request.nodelist = request.exclude = {};
  for (const Requirements::In& own : required.own) {
    Requirements::In in = sized_in(cluster, request, own.partition);
    in.behind = join(flags, " ");
    if (has_nodes_beyond(in, required.nodes)) required.unconstrained.push_back(std::move(in));
  }
}

/// Neither a trace nor the queue shows a user's groups.
bool is_open_to_all(const Cluster& cluster, const Partition& partition) {
  return partition.state == PartitionState::up && !partition.gated &&
         (partition.allow_groups.empty() || !is_special_purpose(cluster, partition));
}

}  // namespace

Requirements requirements_of(const Cluster& cluster, const Request& request,
                             std::span<const PartitionIndex> partitions) {
  Requirements required = {.nodes = NodeSet(cluster.nodes.size())};
  for (const PartitionIndex partition : partitions) {
    required.own.push_back(sized_in(cluster, request, partition));
    required.nodes |= required.own.back().shape.nodes;
  }
  add_unconstrained(cluster, request, required);
  for (PartitionIndex partition = 0; partition < cluster.partitions.size(); ++partition) {
    const Partition& other = cluster.partitions[partition];
    if (!is_open_to_all(cluster, other) || std::ranges::count(partitions, partition) > 0 ||
        required.nodes.contains_all(other.nodes))
      continue;
    Requirements::In in = sized_in(cluster, request, partition);
    for (const NodeIndex node : other.nodes) {
      if (request.gpus == 0 && cluster.nodes[node].capacity.gpus > 0) in.shape.nodes.erase(node);
    }
    if (!has_nodes_beyond(in, required.nodes) || !bar_in(other, in.shape, 0).empty()) continue;
    in.behind = "free room in the partition " + other.name;
    required.others.push_back(std::make_shared<const Requirements::In>(std::move(in)));
  }
  return required;
}

std::string bar_in(const Partition& partition, const Shape& shape, Seconds limit_s) {
  const auto of_it = [&](const std::string& setting) {
    return setting + " of the partition " + partition.name;
  };
  if (partition.state == PartitionState::down) return of_it("State=DOWN");
  if (partition.state == PartitionState::inactive) return of_it("State=INACTIVE");
  if (limit_s > partition.max_time_s)
    return of_it("MaxTime=" + slurm_duration_text(partition.max_time_s));
  if (shape.min_nodes > partition.max_nodes)
    return of_it("MaxNodes=" + std::to_string(partition.max_nodes));
  if (shape.min_nodes < partition.min_nodes)
    return of_it("MinNodes=" + std::to_string(partition.min_nodes));
  return {};
}

bool lacks_default_memory(const Cluster& cluster, const Partition& partition, const JobSize& size) {
  return size.all_memory && !size.exclusive && default_memory(cluster, partition).mb == 0;
}

}  // namespace sjp
