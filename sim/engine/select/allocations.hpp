// What is free on each node, now and as holds run out. It knows times and amounts, not jobs.
#pragma once

#include <map>

#include "model/slurm/shape.hpp"

namespace sjp::engine {

/// Tells apart holds that run out at the same time.
using HoldKey = std::uint32_t;

struct UsableNodes;

/// Any node that has something for it can take it whole.
[[nodiscard]] inline bool takes_any_one_node(const Shape& shape) {
  return shape.max_nodes == 1 && shape.min_nodes == 1 && shape.least_cpus == shape.cpus &&
         shape.required.empty() && shape.richer_nodes == 0;
}

class Allocations {
 public:
  struct Release {
    Time at = 0;
    HoldKey key = 0;
    NodeIndex node = 0;
    /// With `gpus` below zero, the hold has generic resources, and `with_gres_` has it whole.
    BasicTres amount;
  };

  explicit Allocations(std::vector<NodeSize> sizes);

  void hold(HoldKey key, Time until, std::span<const NodeAllocation> shares);
  /// Gives back a hold, however early.
  void release(HoldKey key, Time until);
  [[nodiscard]] std::vector<NodeAllocation> shares_of(HoldKey key, Time until) const;

  [[nodiscard]] std::span<const NodeSize> sizes() const { return sizes_; }
  [[nodiscard]] std::span<const Tres> free() const { return free_; }
  [[nodiscard]] std::int64_t free_cpus() const { return free_cpus_; }
  /// The nodes with a free CPU.
  [[nodiscard]] const NodeSet& with_room() const { return with_room_; }
  /// Of one word of a set of nodes: those in the room that have the shape's least CPUs and memory.
  [[nodiscard]] NodeSet::Word may_fit(const Shape& shape, const UsableNodes& room,
                                      NodeIndex word_at,
                                      NodeSet::Word among = ~NodeSet::Word{0}) const;
  /// Whether the shape has enough in the room once all releases up to then have passed. It errs
  /// towards yes, and is quick for a room of few nodes.
  [[nodiscard]] bool may_fit_by(const Shape& shape, const UsableNodes& room, Time time) const;
  /// The first release at which so many CPUs are free in all, or `never`.
  [[nodiscard]] Time first_with_free_cpus(std::int64_t cpus) const;
  [[nodiscard]] std::int64_t free_cpus_at(Time time) const;
  /// In order of time.
  [[nodiscard]] std::span<const Release> releases() const {
    if (unsorted_changes_ > 0) sort_in();
    return releases_;
  }
  /// Sets a bit for each position in `releases` that is on one of the nodes.
  void mark_releases_on(const NodeSet& nodes, std::vector<NodeSet::Word>& positions) const;
  /// Adds all that one of them gives back.
  void add_release(Tres& total, const Release& release) const {
    if (release.amount.gpus >= 0) [[likely]]
      return release.amount.add_to(total);
    add_with_gres(total, release);
  }

 private:
  using Releases = std::vector<Release>;

  /// Where a hold is, or belongs, in `releases_`.
  [[nodiscard]] Releases::iterator find(HoldKey key, Time until) const;
  /// Counts a change, and tells whether it is to wait for the next `sort_in`.
  [[nodiscard]] bool defers_change();
  void sort_in() const;
  void link_by_node() const;
  void add_with_gres(Tres& total, const Release& release) const;

  std::vector<NodeSize> sizes_;
  std::vector<Tres> free_;
  std::int64_t free_cpus_ = 0;
  NodeSet with_room_;
  /// A long list is not shifted for each change. New holds then wait in `added_`, and those that
  /// are gone stay in place, with CPUs below zero.
  mutable Releases releases_;
  mutable Releases added_;
  mutable std::size_t unsorted_changes_ = 0;
  /// Positions in `releases_`: the last on each node, and for each the one before. Empty if stale.
  mutable std::vector<std::int32_t> last_on_node_;
  mutable std::vector<std::int32_t> previous_on_node_;
  std::map<std::pair<HoldKey, NodeIndex>, Tres> with_gres_;
};

/// What `MaxCPUsPerNode` leaves to the jobs of one partition.
struct CpuAllowance {
  /// By node.
  std::vector<std::int32_t> left;
  /// By key: whether the hold is of that partition.
  std::vector<bool> holds;

  [[nodiscard]] bool counts(HoldKey key) const { return key < holds.size() && holds[key]; }
};

/// The nodes that one job may use, and what is free for it on each.
struct UsableNodes {
  NodeSet nodes;
  /// The allocations' own figures, or `narrowed` where reservations or an allowance withhold cores.
  std::span<const Tres> free;
  std::vector<Tres> narrowed;
  const CpuAllowance* allowance = nullptr;

  /// Of what is free on the node, to be lowered.
  Tres& own_copy(NodeIndex node) {
    if (free.data() != narrowed.data()) {
      narrowed.assign(free.begin(), free.end());
      free = narrowed;
    }
    return narrowed[node];
  }
};

// Without a branch on what a node has, which cannot be predicted.
inline NodeSet::Word Allocations::may_fit(const Shape& shape, const UsableNodes& room,
                                          NodeIndex word_at, NodeSet::Word among) const {
  const std::int64_t least_mb = shape.memory.mb * (shape.memory.per_cpu ? shape.least_cpus : 1);
  const Tres* const free = &room.free[std::size_t{word_at} * NodeSet::word_bits];
  NodeSet::Word fitting = 0;
  for (NodeSet::Word left = among & room.nodes.words()[word_at] & with_room_.words()[word_at];
       left != 0; left &= left - 1) {
    const int bit = std::countr_zero(left);
    const bool has_cpus = free[bit].cpus >= shape.least_cpus;
    const bool has_memory = free[bit].mem_mb >= least_mb;
    fitting |= (static_cast<NodeSet::Word>(has_cpus) & static_cast<NodeSet::Word>(has_memory))
               << bit;
  }
  return fitting;
}

}  // namespace sjp::engine
