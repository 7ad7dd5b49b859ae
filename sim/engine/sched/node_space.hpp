// Backfill's plan: which whole nodes are promised to waiting jobs, and when.
#pragma once

#include "sim/engine/sched/readiness.hpp"

namespace sjp::engine {

/// Time is cut into slots, each with the set of nodes that are not promised during it. Nothing is
/// promised outside the window. Every span of time includes `from` and leaves out `until`.
class NodeSpace {
 public:
  void reset(Time from, Time until, const NodeSet& nodes);

  void book(Time from, Time until, const NodeSet& nodes);
  /// Takes out of `nodes` those that are promised at any moment of the span.
  void keep_unbooked(Time from, Time until, NodeSet& nodes) const;
  /// The first time after `after` at which a promise of one of `nodes` ends; `never` if none does
  /// inside the window.
  [[nodiscard]] Time next_release(Time after, const NodeSet& nodes) const;

  /// The last such time before `before`, or `after` if there is none since.
  [[nodiscard]] Time last_release(Time after, Time before, const NodeSet& nodes) const;
  /// From `from` on, no earlier time has `count` of `nodes` that are ready and then not promised
  /// for `length_s`. `never` if no time inside the window has.
  [[nodiscard]] Time first_gap(Time from, Seconds length_s, const NodeSet& nodes,
                               std::int32_t count, const Readiness& ready);

  [[nodiscard]] Time window_end() const { return window_end_; }
  /// The slots made so far, those since merged included: what `bf_node_space_size` bounds.
  [[nodiscard]] std::size_t slots_made() const { return rows_.size() / width_; }

 private:
  struct Slot {
    Time from = 0;
    /// Where its set begins in `rows_`.
    std::size_t row = 0;
  };

  [[nodiscard]] std::size_t slot_at(Time time) const;
  [[nodiscard]] bool releases(std::size_t slot, const NodeSet& nodes) const;
  /// Makes a slot begin at `time`, and gives its position.
  std::size_t cut_at(Time time);
  void merge_with_previous(std::size_t slot);

  Time window_end_ = 0;
  std::size_t width_ = 1;
  NodeSet kept_;
  std::vector<Slot> slots_;
  std::vector<NodeSet::Word> rows_;
};

}  // namespace sjp::engine
