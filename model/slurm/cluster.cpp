#include "model/slurm/cluster.hpp"

namespace sjp {

std::optional<PartitionIndex> Cluster::find_partition(std::string_view partition) const {
  for (PartitionIndex index = 0; index < partitions.size(); ++index) {
    if (partitions[index].name == partition) return index;
  }
  return std::nullopt;
}

std::optional<PartitionIndex> Cluster::default_partition() const {
  for (PartitionIndex index = 0; index < partitions.size(); ++index) {
    if (partitions[index].is_default) return index;
  }
  return std::nullopt;
}

Tres Cluster::capacity() const {
  Tres total;
  for (const Node& node : nodes) {
    // Narrow counts stop at their largest value.
    total.combine(node.capacity, []<class Count>(Count sum, Count more) {
      return static_cast<Count>(sum +
                                std::min<Count>(more, std::numeric_limits<Count>::max() - sum));
    });
  }
  return total;
}

}  // namespace sjp
