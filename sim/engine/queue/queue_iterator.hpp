// The waiting jobs in the order in which a scheduler tries them.
#pragma once

#include "sim/engine/queue/pending_queue.hpp"

namespace sjp::engine {

class QueueIterator {
 public:
  /// One lane, at the job that is next in it.
  struct Cursor {
    /// Higher goes first: the lane's rank, then the priority.
    std::uint64_t standing = 0;
    Time rank_at = 0;
    std::uint32_t order = 0;
    std::uint32_t position = 0;
    PendingLine* line = nullptr;
    Lane* lane = nullptr;
    double ageless_priority = 0;

    [[nodiscard]] PendingEntry& entry() const { return line->entries[position]; }
    [[nodiscard]] std::uint32_t priority() const { return static_cast<std::uint32_t>(standing); }
  };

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
           std::ranges::all_of(later_, test, &Later::lane);
  }

  void next();
  /// Leaves out this job and all behind it in its lane.
  void skip_lane();

 private:
  /// A lane whose tier the walk has not reached. Most walks end in the first.
  struct Later {
    std::uint64_t rank = 0;
    PendingLine* line = nullptr;
    Lane* lane = nullptr;
  };

  void begin_next_tier();
  [[nodiscard]] Cursor cursor_of(PendingLine& line, Lane& lane, std::uint64_t rank) const;
  void read_entry(Cursor& cursor) const;
  void make_heap();
  void sift_down(std::size_t at);

  const PendingQueue& waiting_;
  std::vector<Cursor> heap_;
  std::vector<Later> later_;
};

}  // namespace sjp::engine
