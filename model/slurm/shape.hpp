// Where a job may run in a partition, and how it is spread over several nodes.
#pragma once

#include "model/slurm/job_size.hpp"
#include "model/slurm/node_set.hpp"

namespace sjp {

/// A job's size within one partition's limits, with its nodes.
struct Shape : JobSize {
  /// Those that it may use, and those that it must.
  NodeSet nodes;
  std::vector<NodeIndex> required;
  std::string reservation;
  NamedCounts licenses;
  /// So many of its nodes must give `extra` too: one GPU, where they do not divide evenly.
  std::int32_t richer_nodes = 0;
  Tres extra;
  /// Slurm knows before it looks that the job has one node. Plain `-c4` leaves that open.
  bool states_one_node = false;

  [[nodiscard]] bool has_extra_in(const Tres& free) const {
    return (free - extra).covers(Tres{.gpus = gpus, .gres = gres}) && free.covers(extra);
  }
};

/// `--constraint`. Reads `&` and `,` as and, `|` as or, from left to right, with parentheses. What
/// only concerns several nodes together is eased: `[a|b]` reads as `a|b`, and a count (`a*2`) is
/// left out.
[[nodiscard]] bool has_features(const Names& features, std::string_view constraint);

/// `nodes` are those of the partition that have the job's features and could hold a part of it.
/// The job's `--nodelist` and `--exclude` are left to the caller, who can look up their names.
[[nodiscard]] Shape shape_in(const Cluster& cluster, const Partition& partition,
                             const Request& request);

/// Each node as a scheduler packs it. Specialised cores can leave CPUs that are no whole number of
/// units, and rounding up could then overdraw the node, so such a node is handed out by the CPU.
[[nodiscard]] NodeSize packed_size_of(const Cluster& cluster, const Node& node);
[[nodiscard]] std::vector<NodeSize> node_sizes(const Cluster& cluster);

/// What is still lacking while a job's nodes are picked one by one.
class Shortfall {
 public:
  explicit Shortfall(const JobSize& shape)
      : least_cpus_(shape.least_cpus),
        cpus_(shape.cpus),
        nodes_(shape.min_nodes),
        nodes_allowed_(shape.max_nodes) {}

  [[nodiscard]] bool met() const { return cpus_ <= 0 && nodes_ <= 0; }
  [[nodiscard]] bool may_add_node() const { return nodes_allowed_ > 0; }
  [[nodiscard]] std::int32_t cpus() const { return cpus_; }
  [[nodiscard]] std::int32_t nodes() const { return nodes_; }

  /// How many of a node's usable CPUs to take, leaving at least `left_cpus` for each node still to
  /// come. Zero if the node would be the last one allowed, and is not enough.
  [[nodiscard]] std::int32_t wanted_of(std::int32_t usable, std::int32_t left_cpus = 1) const {
    if (usable == 0 || nodes_allowed_ == 0 || (nodes_allowed_ == 1 && usable < cpus_)) return 0;
    if (nodes_ <= 1) return std::max(least_cpus_, std::min(usable, cpus_));
    const std::int32_t each = left_cpus % least_cpus_ == 0 ? left_cpus : least_cpus_;
    const std::int32_t for_others = (nodes_ - 1) * each;
    return std::max(least_cpus_, std::min(usable, cpus_ - for_others));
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
