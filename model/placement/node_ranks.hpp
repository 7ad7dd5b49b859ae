// Rule `weights`: the nodes that the site wants filled first.
#pragma once

#include "model/placement/eligibility.hpp"
#include "model/room/free_resources.hpp"

namespace sjp {

/// For one job. A node ranks by its `Weight`, and then behind plain ones if it has GPUs that the
/// job would not use.
class NodeRanks {
 public:
  NodeRanks(const Site& site, const Room& room, const Eligibility& eligible, const JobSpan& span);

  /// One of the job's partitions has this kind of node, and room on a kind that ranks ahead of it.
  [[nodiscard]] bool spares(const NodeKind& kind) const;
  /// Slurm might give the job a node with GPUs, though an equal one without has room.
  [[nodiscard]] bool needs_a_pin() const { return needs_a_pin_; }

 private:
  using Rank = std::pair<std::uint32_t, bool>;

  [[nodiscard]] Rank rank_of(const NodeKind& kind) const;

  const Cluster& cluster_;
  bool uses_gpus_;
  /// The partitions with room, and the best rank that has it in each.
  std::vector<std::pair<const Partition*, Rank>> best_;
  bool needs_a_pin_ = false;
};

}  // namespace sjp
