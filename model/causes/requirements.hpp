// What a waiting job needs, and whether some nodes have it.
#pragma once

#include "model/slurm/shape.hpp"

namespace sjp {

struct Requirements {
  struct In {
    PartitionIndex partition = 0;
    Shape shape;
    /// Over all its nodes.
    Tres total;
  };

  std::vector<In> own;
  /// The other partitions that have further nodes for it. A job without GPUs is not taken to want
  /// nodes with GPUs.
  std::vector<In> others;
  /// Of `own`.
  NodeSet nodes;
};

/// `request.partitions` plays no part, and `partitions` is not empty.
[[nodiscard]] Requirements requirements_of(const Cluster& cluster, const Request& request,
                                           std::span<const PartitionIndex> partitions);

/// The job takes all of a node's memory, as one does that states none where there is no default.
[[nodiscard]] bool lacks_default_memory(const Cluster& cluster, const Partition& partition,
                                        const JobSize& size);

}  // namespace sjp
