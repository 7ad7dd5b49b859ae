// How a job occupies nodes, and what one node can give it.
#pragma once

#include "model/slurm/cluster.hpp"
#include "model/slurm/node_set.hpp"

namespace sjp {

struct NodeSize {
  Tres capacity;
  /// CPUs are handed out in multiples of this: a thread, a core, a socket or the node.
  std::int32_t unit_cpus = 1;
};

[[nodiscard]] NodeSize size_of(const Cluster& cluster, const Node& node);
[[nodiscard]] std::vector<NodeSize> node_sizes(const Cluster& cluster);

/// A job's request within one partition, with every default filled in.
struct Shape {
  /// Over all its nodes.
  std::int32_t cpus = 1;
  /// On each node it takes a multiple of `task_cpus`, from `least_cpus` to `most_cpus`.
  std::int32_t task_cpus = 1;
  std::int32_t least_cpus = 1;
  std::int32_t most_cpus = no_cap;
  std::int32_t min_nodes = 1;
  std::int32_t max_nodes = no_cap;
  /// On each node.
  std::int32_t gpus = 0;
  Memory memory;
  bool all_memory = false;
  bool exclusive = false;

  /// Those that it may use, and those that it must.
  NodeSet nodes;
  std::vector<NodeIndex> required;
  std::string reservation;

  /// The CPUs that a node has for it, whatever the job could use of them; zero if the node lacks
  /// anything else.
  [[nodiscard]] std::int32_t spare_cpus(const NodeSize& node, const Tres& free) const {
    if (free.cpus < least_cpus || free.gpus < gpus) return 0;
    if (exclusive && free.cpus != node.capacity.cpus) return 0;
    if (all_memory) return free.mem_mb == node.capacity.mem_mb ? free.cpus : 0;
    if (!memory.per_cpu) return free.mem_mb >= memory.mb ? free.cpus : 0;
    if (free.cpus * memory.mb <= free.mem_mb) return free.cpus;
    if (exclusive) return 0;
    const auto cpus_with_memory = static_cast<std::int32_t>(free.mem_mb / memory.mb);
    return cpus_with_memory - (cpus_with_memory % node.unit_cpus);
  }

  /// The CPUs that its tasks could use on a node. More free space never gives less.
  [[nodiscard]] std::int32_t offer(const NodeSize& node, const Tres& free) const {
    std::int32_t usable = std::min(spare_cpus(node, free), most_cpus);
    if (task_cpus > 1 && usable != most_cpus) usable -= usable % task_cpus;
    return usable >= least_cpus ? usable : 0;
  }

  /// What it holds of a node on which its tasks use `used_cpus`.
  [[nodiscard]] Tres held(const NodeSize& node, std::int32_t used_cpus) const {
    Tres amount = {.cpus = used_cpus, .gpus = gpus, .mem_mb = memory.mb};
    if (exclusive) {
      amount.cpus = node.capacity.cpus;
      amount.gpus = node.capacity.gpus;
    } else if (node.unit_cpus > 1) {
      amount.cpus = (used_cpus + node.unit_cpus - 1) / node.unit_cpus * node.unit_cpus;
    }
    if (memory.per_cpu) amount.mem_mb *= amount.cpus;
    if (all_memory) amount.mem_mb = node.capacity.mem_mb;
    return amount;
  }
};

/// What is still lacking while a job's nodes are picked one by one.
class Shortfall {
 public:
  explicit Shortfall(const Shape& shape)
      : least_cpus_(shape.least_cpus),
        cpus_(shape.cpus),
        nodes_(shape.min_nodes),
        nodes_allowed_(shape.max_nodes) {}

  [[nodiscard]] bool met() const { return cpus_ <= 0 && nodes_ <= 0; }
  [[nodiscard]] bool may_add_node() const { return nodes_allowed_ > 0; }
  [[nodiscard]] std::int32_t cpus() const { return cpus_; }
  [[nodiscard]] std::int32_t nodes() const { return nodes_; }

  /// How much of an offer to take, leaving at least `left_cpus` for each node still to come. Zero
  /// if the node would be the last one allowed, and is not enough.
  [[nodiscard]] std::int32_t wanted_of(std::int32_t offer, std::int32_t left_cpus = 1) const {
    if (offer == 0 || nodes_allowed_ == 0 || (nodes_allowed_ == 1 && offer < cpus_)) return 0;
    if (nodes_ <= 1) return std::max(least_cpus_, std::min(offer, cpus_));
    const std::int32_t each = left_cpus % least_cpus_ == 0 ? left_cpus : least_cpus_;
    const std::int32_t for_others = (nodes_ - 1) * each;
    return std::max(least_cpus_, std::min(offer, cpus_ - for_others));
  }
  void take(std::int32_t used_cpus) {
    cpus_ -= used_cpus;
    --nodes_;
    --nodes_allowed_;
  }

 private:
  std::int32_t least_cpus_;
  std::int32_t cpus_;
  std::int32_t nodes_;
  std::int32_t nodes_allowed_;
};

}  // namespace sjp
