// The node that a job should have.
#pragma once

#include "model/placement/candidates.hpp"

namespace sjp {

struct NodePick {
  NodeIndex node = 0;
  Tres need;
  Tres free;
  /// False if the choice hardly matters, so that Slurm may as well make it.
  bool worth_a_pin = false;
  /// Under `time_aware`: what was added to the mismatch, and how long the node stays busy.
  double time_penalty = 0;
  std::optional<Seconds> busy_s;
  /// Of a node that has no room yet: when it will.
  std::optional<Time> eta;
};

/// Among the options at those positions, which are by falling tier. Nothing if none has room.
[[nodiscard]] std::optional<NodePick> pick_node(const Candidates& candidates,
                                                const std::vector<std::size_t>& options,
                                                Explanation* explanation);

/// The node, of any option, whose projected free space covers the job soonest.
[[nodiscard]] std::optional<NodePick> pick_node_to_wait_for(const Table& table, const Room& room,
                                                            const Eligibility& eligible, Time now);

}  // namespace sjp
