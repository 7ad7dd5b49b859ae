// The jobs that wait, as the schedulers see them: with their time limits, never their run times.
// The order of the whole queue is a merge of its lines, made only as far as a pass looks.
#pragma once

#include <unordered_map>

#include "sim/engine/priority/priority.hpp"
#include "sim/engine/queue/preemption.hpp"
#include "sim/engine/queue/queue_order.hpp"

namespace sjp::engine {

class PendingQueue {
 public:
  PendingQueue(Accounts& accounts, const Priorities& priorities, const Preemption& preemption,
               const Allocations& machine)
      : accounts_(accounts), priorities_(priorities), preemption_(preemption), machine_(machine) {}

  /// The line stays until every `join` has had its `leave`.
  PendingLine& join(const LineKey& key, const std::shared_ptr<const SizedRequest>& demand);
  static void leave(PendingLine& line) { --line.members; }

  void enqueue(PendingLine& line, const PendingEntry& entry);
  /// Leaves every position as it is, so that a walk can go on.
  void mark_gone(PendingLine& line, std::size_t position);
  void tidy();
  void remove(PendingLine& line, const PendingEntry& entry);
  void reread_caps();
  /// Priorities have changed.
  void reorder() { order_.forget(); }
  /// The first job of every lane and stray, in the order of a walk. Good until the next call.
  [[nodiscard]] std::span<const Cursor> heads() const { return order_.heads(*this); }

  [[nodiscard]] bool empty() const { return lines_.empty(); }
  /// Whether any job so far has had a cap or a reservation to obey.
  [[nodiscard]] bool has_caps() const { return has_caps_; }
  /// Those with entries, in no order.
  [[nodiscard]] const std::vector<PendingLine*>& lines() const { return lines_; }

  [[nodiscard]] bool has_job_within(std::int64_t cpus) const {
    return std::ranges::any_of(
        lines_, [cpus](const PendingLine* line) { return line->least_cpus <= cpus; });
  }

  /// All weighted factors but age.
  [[nodiscard]] double ageless_priority(const PendingLine& line, const Lane& lane) const {
    if (!priorities_.is_multifactor()) return 0;
    return lane.option->priority + priorities_.of_owner(*line.key.owner, lane.holder) +
           static_cast<double>(line.key.bias);
  }
  [[nodiscard]] std::uint32_t priority(const PendingLine& line, double ageless,
                                       const PendingEntry& entry) const {
    const Seconds age_s = line.key.fixed_age_s == LineKey::ages_freely
                              ? priorities_.refreshed_at() - entry.rank_at
                              : line.key.fixed_age_s;
    return priorities_.total(ageless, age_s, entry.order);
  }

  /// At the first job of the lane.
  [[nodiscard]] Cursor cursor_of(PendingLine& line, Lane& lane, std::uint64_t rank) const {
    Cursor cursor = {.standing = rank << Cursor::priority_bits,
                     .position = static_cast<std::uint32_t>(line.first),
                     .line = &line,
                     .lane = &lane,
                     .ageless_priority = ageless_priority(line, lane)};
    read_entry(cursor);
    return cursor;
  }
  void read_entry(Cursor& cursor) const {
    const PendingEntry& entry = cursor.entry();
    cursor.standing = (cursor.standing >> Cursor::priority_bits << Cursor::priority_bits) |
                      priority(*cursor.line, cursor.ageless_priority, entry);
    cursor.rank_at = entry.rank_at;
    cursor.order = entry.order;
  }

 private:
  struct KeyHash {
    std::size_t operator()(const LineKey& key) const noexcept;
  };

  void read_caps(PendingLine& line);
  [[nodiscard]] std::uint32_t rank_in_queue(const Owner& owner,
                                            const PartitionRequest& option) const;
  void tidy(PendingLine& line);

  Accounts& accounts_;
  const Priorities& priorities_;
  const Preemption& preemption_;
  const Allocations& machine_;
  std::unordered_map<LineKey, PendingLine, KeyHash> all_;
  std::size_t forget_at_size_ = 0;
  bool has_caps_ = false;
  std::vector<PendingLine*> lines_;
  std::vector<PendingLine*> untidy_;
  mutable QueueOrder order_;
};

}  // namespace sjp::engine
