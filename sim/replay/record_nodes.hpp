// The nodes while a record is gone through: what is free, and what each job is taken to have held.
#pragma once

#include "model/slurm/shape.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp::engine {

class RecordNodes {
 public:
  explicit RecordNodes(const Scenario& scenario);

  void hold(std::span<const NodeAllocation> shares);
  void release(std::span<const NodeAllocation> shares);

  // Each adds the job's shares to the list, in order of node.
  /// Accounting has only the sums over a job's nodes.
  void spread(const Shape& shape, std::span<const NodeIndex> nodes,
              std::vector<NodeAllocation>& shares) const;
  /// Returns false, and adds none, if there is no room.
  bool fit(const Shape& shape, Time now, std::vector<NodeAllocation>& shares) const;
  /// Takes each resource wherever some is free, and overdraws the first node by the rest.
  void squeeze(Tres total, std::span<const NodeIndex> nodes,
               std::vector<NodeAllocation>& shares) const;

 private:
  /// Out of service, or reserved under that name.
  struct Closure {
    Period period;
    std::string_view reservation;
  };

  [[nodiscard]] bool admits(NodeIndex node, Time now, std::string_view reservation) const;

  std::vector<NodeSize> sizes_;
  std::vector<Tres> free_;
  /// Those with a free CPU.
  NodeSet open_;
  std::vector<std::vector<Closure>> closures_;
};

}  // namespace sjp::engine
