// How the partitions lie over the nodes.
#pragma once

#include "model/slurm/shape.hpp"

namespace sjp {

class Layout {
 public:
  /// Nodes in a row that are in the same partitions.
  struct Piece {
    NodeIndex first = 0;
    NodeIndex end = 0;
    std::vector<PartitionIndex> partitions;
  };

  explicit Layout(const Cluster& cluster);

  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  [[nodiscard]] const std::vector<PartitionIndex>& partitions_with(NodeIndex node) const {
    return pieces_[piece_of_[node]].partitions;
  }
  /// Those that have a node in common with it, and so draw on its room. Ascending.
  [[nodiscard]] const std::vector<PartitionIndex>& neighbours_of(PartitionIndex partition) const {
    return neighbours_[partition];
  }
  [[nodiscard]] const NodeSize& size_of(NodeIndex node) const { return sizes_[node]; }

 private:
  std::vector<NodeSize> sizes_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> piece_of_;
  std::vector<std::vector<PartitionIndex>> neighbours_;
};

}  // namespace sjp
