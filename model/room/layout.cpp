#include "model/room/layout.hpp"

namespace sjp {

Layout::Layout(const Cluster& cluster)
    : sizes_(node_sizes(cluster)), neighbours_(cluster.partitions.size()) {
  std::vector<std::vector<PartitionIndex>> by_node(cluster.nodes.size());
  for (PartitionIndex one = 0; one < cluster.partitions.size(); ++one) {
    for (const NodeIndex node : cluster.partitions[one].nodes) by_node[node].push_back(one);
    for (PartitionIndex other = 0; other < cluster.partitions.size(); ++other) {
      if (share_a_node(cluster.partitions[one], cluster.partitions[other]))
        neighbours_[one].push_back(other);
    }
  }
  for (NodeIndex node = 0; node < by_node.size(); ++node) {
    if (pieces_.empty() || pieces_.back().partitions != by_node[node])
      pieces_.push_back({.first = node, .partitions = std::move(by_node[node])});
    pieces_.back().end = node + 1;
    piece_of_.push_back(pieces_.size() - 1);
  }
}

}  // namespace sjp
