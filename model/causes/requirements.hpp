// What a waiting job needs, and which nodes could give it that.
#pragma once

#include <memory>

#include "model/slurm/shape.hpp"

namespace sjp {

struct Requirements {
  struct In {
    PartitionIndex partition = 0;
    Shape shape;
    /// Over all its nodes, of which it takes at least `node_count`.
    Tres total;
    std::int32_t node_count = 1;
    /// Of room that is not its own: what stands between, in words.
    std::string behind;
  };

  std::vector<In> own;
  /// Its own partitions, had it asked for no features and named no nodes, where that gives more.
  std::vector<In> unconstrained;
  /// The other partitions that have further nodes for it. A job without GPUs is not taken to want
  /// nodes with GPUs. The caller takes out those that are closed to the job's owner, or to its
  /// time limit.
  std::vector<std::shared_ptr<const In>> others;
  /// Of `own`.
  NodeSet nodes;
};

/// `request.partitions` plays no part, and `partitions` is not empty.
[[nodiscard]] Requirements requirements_of(const Cluster& cluster, const Request& request,
                                           std::span<const PartitionIndex> partitions);

/// The setting of the partition under which the job could never start there, in words; or nothing.
[[nodiscard]] std::string bar_in(const Partition& partition, const Shape& shape, Seconds limit_s);

/// The job takes all of a node's memory, as one does that states none where there is no default.
[[nodiscard]] bool lacks_default_memory(const Cluster& cluster, const Partition& partition,
                                        const JobSize& size);

}  // namespace sjp
