#include "sim/engine/queue/queue_order.hpp"

#include "sim/engine/queue/pending_queue.hpp"
#include "sim/engine/util/merge_in.hpp"

namespace sjp::engine {

void QueueOrder::forget() {
  for (PendingLine* line : moved_) line->is_moved = false;
  moved_.clear();
  is_known_ = false;
}

std::span<const Cursor> QueueOrder::heads(const PendingQueue& waiting) {
  if (is_known_ && moved_.empty()) return heads_;
  if (!is_known_) heads_.clear();
  std::erase_if(heads_, [](const Cursor& head) { return head.line->is_moved; });
  fresh_.clear();
  for (PendingLine* line : is_known_ ? moved_ : waiting.lines()) {
    line->is_moved = false;
    if (line->entries.empty()) continue;
    for (std::vector<Lane>* lanes : {&line->lanes, &line->strays}) {
      for (Lane& lane : *lanes) fresh_.push_back(waiting.cursor_of(*line, lane, lane.rank));
    }
  }
  moved_.clear();
  is_known_ = true;

  const auto goes_before = [](const Cursor& one, const Cursor& other) {
    return one.goes_before(other);
  };
  std::ranges::sort(fresh_, goes_before);
  merge_in(heads_, fresh_, goes_before);
  return heads_;
}

}  // namespace sjp::engine
