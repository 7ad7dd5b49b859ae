#include "sim/engine/node_plan.hpp"

namespace sjp::engine {

void NodePlan::reset(Time from, Time until, const NodeSet& nodes) {
  window_end_ = until;
  width_ = nodes.words().size();
  slots_.assign(1, {.from = from, .row = 0});
  rows_.assign(nodes.words().begin(), nodes.words().end());
}

std::size_t NodePlan::slot_at(Time time) const {
  // Without a branch in the loop, since the comparisons cannot be predicted.
  std::size_t slot = 0;
  for (std::size_t length = slots_.size(); length > 1;) {
    const std::size_t half = length / 2;
    slot += slots_[slot + half].from <= time ? half : 0;
    length -= half;
  }
  return slot;
}

std::size_t NodePlan::cut_at(Time time) {
  if (time >= window_end_) return slots_.size();
  const std::size_t slot = slot_at(time);
  if (slots_[slot].from >= time) return slot;
  const std::size_t row = rows_.size();
  rows_.resize(row + width_);
  std::copy_n(&rows_[slots_[slot].row], width_, &rows_[row]);
  slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(slot) + 1, {.from = time, .row = row});
  return slot + 1;
}

void NodePlan::merge_with_previous(std::size_t slot) {
  if (slot == 0 || slot >= slots_.size()) return;
  const NodeSet::Word* const row = &rows_[slots_[slot].row];
  if (std::equal(row, row + width_, &rows_[slots_[slot - 1].row])) {
    slots_.erase(slots_.begin() + static_cast<std::ptrdiff_t>(slot));
  }
}

void NodePlan::book(Time from, Time until, const NodeSet& nodes) {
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

void NodePlan::keep_unbooked(Time from, Time until, NodeSet& nodes) const {
  if (from >= window_end_) return;
  const std::size_t first = slot_at(from);
  const std::size_t last = slot_at(until - 1);
  for (std::size_t at = 0; at < width_; ++at) {
    NodeSet::Word kept = nodes.words()[at];
    // From the far end, where most nodes are promised and a word is soonest empty.
    for (std::size_t slot = last + 1; kept != 0 && slot-- > first;) {
      kept &= rows_[slots_[slot].row + at];
    }
    nodes.words()[at] = kept;
  }
}

Time NodePlan::next_release(Time after, const NodeSet& nodes) const {
  for (std::size_t slot = slot_at(after) + 1; slot < slots_.size(); ++slot) {
    const NodeSet::Word* const before = &rows_[slots_[slot - 1].row];
    const NodeSet::Word* const during = &rows_[slots_[slot].row];
    NodeSet::Word released = 0;
    for (std::size_t at = 0; at < width_; ++at) {
      released |= during[at] & ~before[at] & nodes.words()[at];
    }
    if (released != 0) return slots_[slot].from;
  }
  return never;
}

}  // namespace sjp::engine
