#include "sim/engine/queue/queue_iterator.hpp"

namespace sjp::engine {

void QueueIterator::begin_by_partition(Strays strays) {
  heap_.clear();
  later_ = waiting_.heads();
  strays_ = strays;
  reach_later();
}

void QueueIterator::reach_later() {
  while (!later_.empty() && is_left_out(later_.front())) later_ = later_.subspan(1);
  if (later_.empty() || (!heap_.empty() && heap_.front().goes_before(later_.front()))) return;
  // It goes before all that are in the heap.
  std::size_t at = heap_.size();
  heap_.emplace_back();
  for (; at > 0; at = (at - 1) / 2) heap_[at] = heap_[(at - 1) / 2];
  heap_.front() = later_.front();
  later_ = later_.subspan(1);
}

void QueueIterator::begin_by_job(std::int64_t cpus) {
  heap_.clear();
  later_ = {};
  std::optional<Cursor> first_too_large;
  for (PendingLine* line : waiting_.lines()) {
    const Cursor cursor = waiting_.cursor_of(*line, line->lanes.front(), 0);
    if (line->least_cpus <= cpus) {
      heap_.push_back(cursor);
    } else if (!first_too_large || cursor.goes_before(*first_too_large)) {
      first_too_large = cursor;
    }
  }
  if (first_too_large) heap_.push_back(*first_too_large);
  make_heap();
}

void QueueIterator::next() {
  Cursor& cursor = heap_.front();
  if (++cursor.position == cursor.line->entries.size()) {
    skip_lane();
    return;
  }
  waiting_.read_entry(cursor);
  sift_down(0);
  reach_later();
}

void QueueIterator::skip_lane() {
  heap_.front().lane->is_passed = true;
  heap_.front() = heap_.back();
  heap_.pop_back();
  if (!heap_.empty()) sift_down(0);
  reach_later();
}

void QueueIterator::make_heap() {
  for (std::size_t at = heap_.size() / 2; at-- > 0;) sift_down(at);
}

void QueueIterator::sift_down(std::size_t at) {
  const Cursor moving = heap_[at];
  const std::size_t size = heap_.size();
  for (std::size_t child = (2 * at) + 1; child < size; child = (2 * at) + 1) {
    if (child + 1 < size) child += heap_[child + 1].goes_before(heap_[child]) ? 1 : 0;
    if (!heap_[child].goes_before(moving)) break;
    heap_[at] = heap_[child];
    at = child;
  }
  heap_[at] = moving;
}

}  // namespace sjp::engine
