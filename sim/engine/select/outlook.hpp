#pragma once

#include "sim/engine/select/allocations.hpp"

namespace sjp::engine {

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
  /// The same for the present. It ends any walk.
  [[nodiscard]] bool fits_now(const Shape& shape, const UsableNodes& room);
  /// The room has so few of the nodes that its releases are best looked up by node.
  [[nodiscard]] bool is_narrow(const UsableNodes& room) const;
  /// The time of the next release, or `never`.
  [[nodiscard]] Time next_at();
  /// When the job ends that is next after the last one passed, on whatever nodes; or `never`.
  [[nodiscard]] Time next_anywhere_at() const;
  /// The time of the last release passed on these nodes of the room, or 0.
  [[nodiscard]] Time last_passed_on(const NodeSet& nodes) const;
  /// Passes all releases up to and including `time`, and gives the time of the last.
  Time advance_to(Time time);
  /// Goes to the earliest release at which the shape fits, and gives its time, or `never`.
  Time advance_until_fit();

  /// Takes from, and gives back to, what a node has at the time reached.
  void deduct(NodeIndex node, const Tres& amount);
  void restore(NodeIndex node, const Tres& amount);
  /// Gives back that much of a hold before its time.
  void release(HoldKey key, NodeIndex node, const Tres& amount);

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
  [[nodiscard]] std::size_t next_in_room(std::size_t from,
                                         std::span<const Allocations::Release> releases) const;
  Tres& future_of(NodeIndex node);
  void recount(NodeIndex node);
  /// After a release: the CPUs of another partition's job are of no use beyond the allowance.
  void keep_to_allowance(HoldKey key, NodeIndex node, std::int32_t cpus);

  const Allocations& allocations_;
  const Shape* shape_ = nullptr;
  const UsableNodes* room_ = nullptr;
  /// Enough nodes and enough CPUs in all are then proof of a fit.
  bool is_plain_ = true;
  bool is_walking_ = false;
  /// The room's releases are then marked in `positions_`.
  bool is_narrow_ = false;
  std::vector<NodeSet::Word> positions_;
  /// The next release on a node of the room.
  std::size_t next_ = 0;
  std::size_t last_passed_ = 0;
  std::int32_t nodes_ = 0;
  std::int64_t cpus_ = 0;
  NodeSet offering_;
  /// Good for the nodes in `offering_`.
  std::vector<std::int32_t> offers_;
  NodeSet to_recount_;
  NodeSet changed_;
  /// Good for the nodes in `changed_`.
  std::vector<Tres> future_;
  /// Under an allowance: what is left of it on each node at the time reached.
  std::vector<std::int32_t> allowed_;
};

}  // namespace sjp::engine
