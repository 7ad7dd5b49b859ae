// The names and texts of the simulated controller's jobs, and the queue that it shows.
#pragma once

#include <deque>
#include <map>

#include "model/slurm/queue.hpp"
#include "sim/engine/engine.hpp"
#include "sim/replay/port/dormancy.hpp"

namespace sjp::engine {

/// What the engine says of a pending job.
struct JobStanding {
  Reason reason = Reason::none;
  std::uint32_t priority = 0;
  Time evaluated_at = 0;

  bool operator==(const JobStanding&) const = default;
};

struct JobRecord {
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();

  JobId id;
  JobState state = JobState::pending;
  /// Good until it ends.
  JobSlot slot = 0;
  Access access = Access::checked;
  /// Only `JobTable::edit` may change it.
  std::shared_ptr<JobDetail> detail;
  /// A reader or another task may have the detail too.
  mutable bool shares_detail = false;
  bool is_in_array_record = false;
  /// A job that runs shows only the partition that it runs in, and a requeue brings these back.
  Names partitions_before_start;
  Dormancy::Membership alike;
  /// In `JobTable::watched_`.
  std::uint32_t place = nowhere;
};

/// The cost of a read goes by the jobs that have changed since the last, and those that wait awake.
class JobTable final : public Observer {
 public:
  JobTable(const Engine& engine, Seconds keeps_ended_s, std::size_t most_changes)
      : engine_(engine), keeps_ended_s_(keeps_ended_s), dormancy_(engine, most_changes) {}

  /// A task that `is_in_array_record` shows only as part of that record, until it is split off.
  void add(JobRecord record);
  /// The caller may change it, until the next call.
  [[nodiscard]] JobDetail& edit(JobRecord& record);
  void split_off(JobId task);

  /// The job, or for the bare id of an array all its tasks.
  [[nodiscard]] std::vector<JobRecord*> records_of(JobId id);
  [[nodiscard]] std::optional<Job> job(JobId id) const;
  [[nodiscard]] std::uint64_t version() const;
  /// It keeps its pointer for as long as `version` stays the same.
  [[nodiscard]] std::shared_ptr<const Queue> queue();

  void started(const Start& start) override;
  void ended(JobSlot job) override;
  void touched(JobSlot job) override;
  void preempted(JobSlot job, PreemptMode mode) override;

 private:
  using Records = std::map<JobId, JobRecord>;

  /// The tasks that are still in an array's record.
  struct ArrayRecord {
    /// Ascending.
    std::deque<std::uint32_t> tasks;
    const JobRecord* first = nullptr;
    JobStanding shown;
    /// The last that was shown, unless the tasks have changed since.
    mutable std::shared_ptr<const JobDetail> detail;
  };

  /// A pending job with a row of its own, that is not dormant.
  struct Watched {
    JobRecord* record = nullptr;
    JobSlot slot = 0;
    JobStanding shown;
  };

  [[nodiscard]] JobStanding standing_of(JobSlot slot) const;
  [[nodiscard]] Job row(const JobRecord& record) const;
  [[nodiscard]] Job row(std::uint32_t number, const ArrayRecord& array) const;
  /// Without a detail, if there is no such row.
  [[nodiscard]] Job row_to_show(JobId id, JobRecord* record);
  [[nodiscard]] std::vector<PlannedStart> plans();
  void split_off(JobRecord& task);
  void note_change(JobRecord& record);
  void note_row(JobId id, JobRecord* record);
  void note_new_standings();
  void stop_watching(JobRecord& record);
  void forget_old_jobs();

  const Engine& engine_;
  Seconds keeps_ended_s_;
  Dormancy dormancy_;
  Records records_;
  std::vector<std::optional<Records::iterator>> by_slot_;
  std::map<std::uint32_t, ArrayRecord> arrays_;
  std::deque<std::pair<Time, Records::iterator>> ended_;
  std::uint64_t changes_ = 0;

  /// The last queue shown, from which the next is made.
  std::shared_ptr<const Queue> shown_;
  std::uint64_t shown_version_ = 0;
  std::uint64_t shown_standings_ = 0;
  std::vector<Watched> watched_;
  /// Scratch for `plans`, by slot.
  std::vector<Time> earliest_;
  /// The rows that may differ from it. The last entry for a row holds: null if it has no record.
  std::vector<std::pair<JobId, JobRecord*>> changed_;
};

}  // namespace sjp::engine
