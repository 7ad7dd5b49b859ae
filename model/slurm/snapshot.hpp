// What the controller said, and when. A part that has not changed keeps its pointer.
#pragma once

#include "model/slurm/accounting.hpp"
#include "model/slurm/queue.hpp"

namespace sjp {

enum class NodeCondition : std::uint8_t {
  up,
  /// Power-saved, or on its way up or down.
  asleep,
  /// Down, drained, failing, unresponsive, in maintenance or future (rule `capacity`).
  unavailable,
};

struct NodeState {
  Tres allocated;
  NodeCondition condition = NodeCondition::up;

  bool operator==(const NodeState&) const = default;
};

/// Parallel to `Cluster::nodes`.
using NodeStates = std::vector<NodeState>;

struct Reservation {
  struct Part {
    NodeIndex node = 0;
    /// The named cores with all their threads, or all of the node's CPUs.
    std::int32_t cpus = 0;

    bool operator==(const Part&) const = default;
  };

  std::string name;
  Time start_at = 0;
  Time end_at = never;
  std::vector<Part> parts;

  bool operator==(const Reservation&) const = default;
};

using Reservations = std::vector<Reservation>;

/// No part is null, and every index refers to `cluster`.
struct Snapshot {
  std::shared_ptr<const Cluster> cluster;
  std::shared_ptr<const Accounting> accounting;
  std::shared_ptr<const Reservations> reservations;
  std::shared_ptr<const Queue> queue;
  std::shared_ptr<const NodeStates> nodes;

  /// When the calls that gave these parts began.
  Time nodes_read_at = 0;
  Time queue_read_at = 0;
};

}  // namespace sjp
