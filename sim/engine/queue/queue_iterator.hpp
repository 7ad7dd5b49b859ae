// The waiting jobs in the order in which a scheduler tries them.
#pragma once

#include "sim/engine/queue/pending_queue.hpp"

namespace sjp::engine {

class QueueIterator {
 public:
  enum class Strays : std::uint8_t { left_out, included };

  explicit QueueIterator(const PendingQueue& waiting) : waiting_(waiting) {}

  /// Each job once for each of its partitions, as Slurm has it.
  void begin_by_partition(Strays strays);
  /// Each job once, by its priority in its first partition. Lines whose jobs need more than `cpus`
  /// are left out, but for the first of them: none behind it can matter to EASY.
  void begin_by_job(std::int64_t cpus);

  [[nodiscard]] bool done() const { return heap_.empty(); }
  /// The job may have started in another partition since the walk began.
  [[nodiscard]] const Cursor& here() const { return heap_.front(); }
  /// Of the lanes that are still to be walked.
  template <class Test>
  [[nodiscard]] bool all_lanes(Test test) const {
    return std::ranges::all_of(heap_, test, &Cursor::lane) &&
           std::ranges::all_of(
               later_, [&](const Cursor& head) { return is_left_out(head) || test(head.lane); });
  }

  void next();
  /// Leaves out this job and all behind it in its lane.
  void skip_lane();

 private:
  [[nodiscard]] bool is_left_out(const Cursor& head) const {
    return strays_ == Strays::left_out && head.lane->option->denial != DenyReason::none;
  }
  /// Brings in the next of `later_`, if its turn has come.
  void reach_later();
  void make_heap();
  void sift_down(std::size_t at);

  const PendingQueue& waiting_;
  std::vector<Cursor> heap_;
  /// The lanes that the walk has not reached. Most walks end early.
  std::span<const Cursor> later_;
  Strays strays_ = Strays::included;
};

}  // namespace sjp::engine
