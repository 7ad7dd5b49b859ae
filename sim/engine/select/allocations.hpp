// What is free on each node, now and as holds run out. It knows times and amounts, not jobs.
#pragma once

#include <map>

#include "model/slurm/shape.hpp"

namespace sjp::engine {

/// Tells apart holds that run out at the same time.
using HoldKey = std::uint32_t;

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

}  // namespace sjp::engine
