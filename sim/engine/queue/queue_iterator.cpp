#include "sim/engine/queue/queue_iterator.hpp"

namespace sjp::engine {
namespace {

constexpr unsigned priority_bits = 32;

bool goes_before(const QueueIterator::Cursor& one, const QueueIterator::Cursor& other) {
  if (one.standing != other.standing) return one.standing > other.standing;
  if (one.rank_at != other.rank_at) return one.rank_at < other.rank_at;
  if (one.order != other.order) return one.order < other.order;
  return one.lane->option->partition < other.lane->option->partition;
}

}  // namespace

inline void QueueIterator::read_entry(Cursor& cursor) const {
  const PendingEntry& entry = cursor.entry();
  cursor.standing = (cursor.standing >> priority_bits << priority_bits) |
                    waiting_.priority(*cursor.line, cursor.ageless_priority, entry);
  cursor.rank_at = entry.rank_at;
  cursor.order = entry.order;
}

inline QueueIterator::Cursor QueueIterator::cursor_of(PendingLine& line, Lane& lane,
                                                      std::uint64_t rank) const {
  Cursor cursor = {.standing = rank << priority_bits,
                   .position = static_cast<std::uint32_t>(line.first),
                   .line = &line,
                   .lane = &lane,
                   .ageless_priority = waiting_.ageless_priority(line, lane)};
  read_entry(cursor);
  return cursor;
}

void QueueIterator::begin_by_partition(Strays strays) {
  const auto add_all = [this](PendingLine& line, std::vector<Lane>& lanes) {
    for (Lane& lane : lanes) {
      lane.is_passed = false;
      later_.push_back({lane.rank, &line, &lane});
    }
  };
  heap_.clear();
  later_.clear();
  for (PendingLine* line : waiting_.lines()) {
    add_all(*line, line->lanes);
    if (strays == Strays::included) add_all(*line, line->strays);
  }
  begin_next_tier();
}

void QueueIterator::begin_next_tier() {
  if (later_.empty()) return;
  const std::uint64_t rank = std::ranges::max(later_, {}, &Later::rank).rank;
  std::size_t kept = 0;
  for (const Later& one : later_) {
    if (one.rank == rank) {
      heap_.push_back(cursor_of(*one.line, *one.lane, rank));
    } else {
      later_[kept++] = one;
    }
  }
  later_.resize(kept);
  make_heap();
}

void QueueIterator::begin_by_job(std::int64_t cpus) {
  heap_.clear();
  later_.clear();
  std::optional<Cursor> first_too_large;
  for (PendingLine* line : waiting_.lines()) {
    line->lanes.front().is_passed = false;
    const Cursor cursor = cursor_of(*line, line->lanes.front(), 0);
    if (line->least_cpus <= cpus) {
      heap_.push_back(cursor);
    } else if (!first_too_large || goes_before(cursor, *first_too_large)) {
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
  read_entry(cursor);
  sift_down(0);
}

void QueueIterator::skip_lane() {
  heap_.front().lane->is_passed = true;
  heap_.front() = heap_.back();
  heap_.pop_back();
  heap_.empty() ? begin_next_tier() : sift_down(0);
}

void QueueIterator::make_heap() {
  for (std::size_t at = heap_.size() / 2; at-- > 0;) sift_down(at);
}

void QueueIterator::sift_down(std::size_t at) {
  const Cursor moving = heap_[at];
  const std::size_t size = heap_.size();
  for (std::size_t child = (2 * at) + 1; child < size; child = (2 * at) + 1) {
    if (child + 1 < size) child += goes_before(heap_[child + 1], heap_[child]) ? 1 : 0;
    if (!goes_before(heap_[child], moving)) break;
    heap_[at] = heap_[child];
    at = child;
  }
  heap_[at] = moving;
}

}  // namespace sjp::engine
