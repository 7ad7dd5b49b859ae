#pragma once

#include <utility>

#include "sim/engine/queue/pending_line.hpp"

namespace sjp::engine {

class PendingQueue;

/// The lanes by their first jobs. Few of those change from one pass to the next.
class QueueOrder {
 public:
  void note_moved(PendingLine& line) {
    if (is_known_ && !std::exchange(line.is_moved, true)) moved_.push_back(&line);
  }
  /// Before any line or lane is destroyed.
  void forget();
  [[nodiscard]] std::span<const Cursor> heads(const PendingQueue& waiting);

 private:
  bool is_known_ = false;
  std::vector<PendingLine*> moved_;
  std::vector<Cursor> heads_;
  std::vector<Cursor> fresh_;
};

}  // namespace sjp::engine
