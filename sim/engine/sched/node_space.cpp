#include "sim/engine/sched/node_space.hpp"

namespace sjp::engine {

void NodeSpace::reset(Time from, Time until, const NodeSet& nodes) {
  window_end_ = until;
  width_ = nodes.words().size();
  slots_.assign(1, {.from = from, .row = 0});
  rows_.assign(nodes.words().begin(), nodes.words().end());
}

std::size_t NodeSpace::slot_at(Time time) const {
  // Without a branch in the loop, since the comparisons cannot be predicted.
  std::size_t slot = 0;
  for (std::size_t length = slots_.size(); length > 1;) {
    const std::size_t half = length / 2;
    slot += slots_[slot + half].from <= time ? half : 0;
    length -= half;
  }
  return slot;
}

std::size_t NodeSpace::cut_at(Time time) {
  if (time >= window_end_) return slots_.size();
  const std::size_t slot = slot_at(time);
  if (slots_[slot].from >= time) return slot;
  const std::size_t row = rows_.size();
  rows_.resize(row + width_);
  std::copy_n(&rows_[slots_[slot].row], width_, &rows_[row]);
  slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(slot) + 1, {.from = time, .row = row});
  return slot + 1;
}

void NodeSpace::merge_with_previous(std::size_t slot) {
  if (slot == 0 || slot >= slots_.size()) return;
  const NodeSet::Word* const row = &rows_[slots_[slot].row];
  if (std::equal(row, row + width_, &rows_[slots_[slot - 1].row])) {
    slots_.erase(slots_.begin() + static_cast<std::ptrdiff_t>(slot));
  }
}

void NodeSpace::book(Time from, Time until, const NodeSet& nodes) {
  const std::size_t first = cut_at(from);
  const std::size_t last = cut_at(until);
  for (std::size_t at = 0; at < width_; ++at) {
    const NodeSet::Word booked = nodes.words()[at];
    if (booked == 0) continue;
    for (std::size_t slot = first; slot < last; ++slot) rows_[slots_[slot].row + at] &= ~booked;
  }
  merge_with_previous(last);
  if (first < last) merge_with_previous(first);
}

void NodeSpace::keep_unbooked(Time from, Time until, NodeSet& nodes) const {
  if (from >= window_end_) return;
  const std::size_t first = slot_at(from);
  const std::size_t last = slot_at(until - 1);
  for (std::size_t at = 0; at < width_; ++at) {
    NodeSet::Word kept = nodes.words()[at];
    // From the far end, where most nodes are promised and a word is soonest empty. Four at a time,
    // since the test costs more than the work.
    const auto unbooked_in = [&](std::size_t slot) { return rows_[slots_[slot].row + at]; };
    std::size_t end = last + 1;
    for (; kept != 0 && end >= first + 4; end -= 4)
      kept &= (unbooked_in(end - 1) & unbooked_in(end - 2)) &
              (unbooked_in(end - 3) & unbooked_in(end - 4));
    for (; kept != 0 && end > first; --end) kept &= unbooked_in(end - 1);
    nodes.words()[at] = kept;
  }
}

inline bool NodeSpace::releases(std::size_t slot, const NodeSet& nodes) const {
  const NodeSet::Word* const before = &rows_[slots_[slot - 1].row];
  const NodeSet::Word* const during = &rows_[slots_[slot].row];
  NodeSet::Word released = 0;
  for (std::size_t at = 0; at < width_; ++at) {
    released |= during[at] & ~before[at] & nodes.words()[at];
  }
  return released != 0;
}

Time NodeSpace::next_release(Time after, const NodeSet& nodes) const {
  const std::size_t from = slot_at(after);
  std::size_t first = slots_.size();
  for (std::size_t at = 0; at < width_; ++at) {
    const NodeSet::Word asked = nodes.words()[at];
    if (asked == 0) continue;
    NodeSet::Word booked = asked & ~rows_[slots_[from].row + at];
    for (std::size_t slot = from + 1; slot < first; ++slot) {
      const NodeSet::Word unbooked = rows_[slots_[slot].row + at];
      if ((booked & unbooked) != 0) first = slot;
      booked = asked & ~unbooked;
    }
  }
  return first < slots_.size() ? slots_[first].from : never;
}

Time NodeSpace::last_release(Time after, Time before, const NodeSet& nodes) const {
  for (std::size_t slot = slot_at(before - 1); slot > 0 && slots_[slot].from > after; --slot) {
    if (releases(slot, nodes)) return slots_[slot].from;
  }
  return after;
}

Time NodeSpace::first_gap(Time from, Seconds length_s, const NodeSet& nodes, std::int32_t count,
                          const Readiness& ready) {
  kept_ = nodes;
  const std::span<NodeSet::Word> kept = kept_.words();
  std::size_t first = slot_at(from);
  std::size_t last = first;
  // From the far end of the span back, so that a shortage rules out every start up to its slot.
  while (first < slots_.size()) {
    while (last + 1 < slots_.size() && slots_[last + 1].from < from + length_s) ++last;
    std::size_t slot = last;
    Time ends_at = slot + 1 < slots_.size() ? slots_[slot + 1].from : window_end_;
    for (const NodeSet::Word* left = nodes.words().data();; left = kept.data()) {
      const NodeSet::Word* const row = &rows_[slots_[slot].row];
      const std::span<const NodeSet::Word> in_time = ready.by(ends_at).words();
      for (std::size_t at = 0; at < kept.size(); ++at) kept[at] = left[at] & row[at] & in_time[at];
      if (!kept_.has_at_least(count)) break;
      if (slot == first) return from;
      ends_at = slots_[slot--].from;
    }
    from = ends_at;
    first = slot + 1;
    last = std::max(last, first);
  }
  return never;
}

}  // namespace sjp::engine
