// Which of the nodes that could take a job it gets.
#pragma once

#include "model/slurm/scheduler_config.hpp"
#include "sim/engine/select/machine.hpp"
#include "sim/engine/select/outlook.hpp"

namespace sjp::engine {

/// Every rule takes lower weights first.
enum class NodeRule : std::uint8_t {
  first_fit,
  /// From 26.05, for a job known to have one node: the first, even under `bf_busy_nodes`.
  one_node,
  /// `pack_serial_at_end`.
  last_fit,
  /// `LLN`.
  least_loaded,
  /// `bf_busy_nodes`: those that run a job now, so that idle ones stay free.
  busy_first,
  /// `topology/tree`: as few leaf switches as will do, and the emptiest of those last.
  fewest_switches,
  /// The default of `cons_tres`: the smallest run of neighbouring nodes that will do, and for a
  /// job's last node the best fit by CPUs within that run.
  neighbours,
};

[[nodiscard]] NodeRule slurm_node_rule(const Cluster& cluster, const SchedulerPolicy& policy,
                                       PartitionIndex partition, const Shape& shape);

class NodeChooser {
 public:
  explicit NodeChooser(const Machine& machine)
      : machine_(machine),
        taken_(machine.cluster().nodes.size()),
        taken_cpus_(machine.cluster().nodes.size()) {}

  /// The shape must fit in the outlook. The shares are in order of node, and good until the next
  /// call.
  std::span<const NodeAllocation> choose(NodeRule rule, const Shape& shape, const Outlook& outlook);

  /// Only their nodes, which is all that a plan needs.
  const NodeSet& choose_nodes(NodeRule rule, const Shape& shape, const Outlook& outlook);

  /// As `choose`, for the present, with no shares if the shape does not fit. It may use the
  /// outlook.
  std::span<const NodeAllocation> choose_now(NodeRule rule, const Shape& shape,
                                             const UsableNodes& room, Outlook& outlook);

 private:
  struct NodeOffer {
    std::uint64_t weight = 0;
    NodeIndex node = 0;
    /// What the job could use, and what the node has: rules compare the latter.
    std::int32_t cpus = 0;
    std::int32_t spare_cpus = 0;
  };
  /// A stretch of `offers_`.
  struct Group {
    std::span<NodeOffer> offers;
    std::int64_t spare_cpus = 0;
    /// The first node of the job's `--nodelist` that lies in or beside it.
    std::optional<NodeIndex> named;
  };

  /// What rules compare, of a node that offers `cpus`.
  [[nodiscard]] auto spare_cpus_for(const Shape& shape) const;
  /// For a job of one node, among those of one weight. It gives what `choose` would, and mostly
  /// need not look at all of them.
  [[nodiscard]] std::optional<NodeIndex> lone_node(NodeRule rule, const Shape& shape,
                                                   const UsableNodes& room,
                                                   const NodeSet& of_weight) const;
  void gather();
  bool try_rule(NodeRule rule);
  bool drop_smallest_offers();
  void take(const NodeOffer& offer);
  void take_in_turn(std::span<const NodeOffer> offers);
  void take_sorted(NodeRule rule);
  [[nodiscard]] bool is_named(NodeIndex node, std::uint64_t weight) const;
  void find_runs();
  /// Upwards from a named node, and then downwards.
  void take_around(std::span<const NodeOffer> offers, NodeIndex named);
  void take_neighbours();
  [[nodiscard]] Group* best_run();
  void take_by_switch();
  [[nodiscard]] bool suffices(const Group& group) const;

  const Machine& machine_;
  const Shape* shape_ = nullptr;
  const Outlook* outlook_ = nullptr;
  /// Slurm leaves a whole core's worth of tasks for each node still to come.
  bool leaves_cores_ = true;
  std::optional<Shortfall> lacking_;
  std::vector<NodeOffer> required_;
  /// In order of node.
  std::vector<NodeOffer> offers_;
  std::vector<NodeOffer> sorted_;
  std::vector<Group> groups_;
  NodeSet taken_;
  /// Good for the nodes in `taken_`.
  std::vector<std::int32_t> taken_cpus_;
  std::vector<NodeAllocation> shares_;
};

}  // namespace sjp::engine
