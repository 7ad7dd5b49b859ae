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
  [[nodiscard]] std::span<const Release> releases() const { return releases_; }
  /// Adds all that one of them gives back.
  void add_release(Tres& total, const Release& release) const {
    if (release.amount.gpus >= 0) [[likely]]
      return release.amount.add_to(total);
    add_with_gres(total, release);
  }

 private:
  [[nodiscard]] std::vector<Release>::const_iterator find(HoldKey key, Time until) const;
  void add_with_gres(Tres& total, const Release& release) const;

  std::vector<NodeSize> sizes_;
  std::vector<Tres> free_;
  std::int64_t free_cpus_ = 0;
  NodeSet with_room_;
  std::vector<Release> releases_;
  std::map<std::pair<HoldKey, NodeIndex>, Tres> with_gres_;
};

/// The nodes that one job may use, and what is free for it on each.
struct UsableNodes {
  NodeSet nodes;
  /// The allocations' own figures, or `narrowed` where reservations withhold cores.
  std::span<const Tres> free;
  std::vector<Tres> narrowed;
};

/// A walk forward in time for one shape, through the releases on the nodes of its room.
class Outlook {
 public:
  explicit Outlook(const Allocations& allocations);

  /// Begins at the present. Both must outlive the walk. A new hold ends the walk forward, but
  /// what has been reached stays good if each of its shares went through `deduct` first.
  void begin(const Shape& shape, const UsableNodes& room);

  /// Whether the shape fits at the time reached.
  [[nodiscard]] bool fits() const {
    return nodes_ >= shape_->min_nodes && cpus_ >= shape_->cpus && (is_plain_ || fits_in_detail());
  }
  /// The time of the next release, or `never`.
  [[nodiscard]] Time next_at();
  /// Passes all releases up to and including `time`, and gives the time of the last.
  Time advance_to(Time time);
  /// Goes to the earliest release at which the shape fits, and gives its time, or `never`.
  Time advance_until_fit();

  /// Takes from, and gives back to, what a node has at the time reached.
  void deduct(NodeIndex node, const Tres& amount);
  void restore(NodeIndex node, const Tres& amount);

  /// The nodes that have something for the shape at the time reached.
  [[nodiscard]] const NodeSet& offering() const { return offering_; }
  [[nodiscard]] std::int32_t offer(NodeIndex node) const { return offers_[node]; }
  [[nodiscard]] std::size_t offer_count() const { return static_cast<std::size_t>(nodes_); }
  [[nodiscard]] const Tres& free(NodeIndex node) const {
    return changed_.contains(node) ? future_[node] : room_->free[node];
  }

  /// Those that are to give the shape's `extra`: the largest offers that can, or too few.
  [[nodiscard]] std::vector<NodeIndex> richer_nodes() const;

 private:
  [[nodiscard]] bool fits_in_detail() const;
  Tres& future_of(NodeIndex node);
  void recount(NodeIndex node);

  const Allocations& allocations_;
  const Shape* shape_ = nullptr;
  const UsableNodes* room_ = nullptr;
  /// Enough nodes and enough CPUs in all are then proof of a fit.
  bool is_plain_ = true;
  std::size_t next_ = 0;
  std::int32_t nodes_ = 0;
  std::int64_t cpus_ = 0;
  NodeSet offering_;
  /// Good for the nodes in `offering_`.
  std::vector<std::int32_t> offers_;
  NodeSet to_recount_;
  NodeSet changed_;
  /// Good for the nodes in `changed_`.
  std::vector<Tres> future_;
};

}  // namespace sjp::engine
