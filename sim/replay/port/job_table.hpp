// The names and texts of the simulated controller's jobs, and the queue that it shows.
#pragma once

#include <deque>
#include <set>

#include "sim/engine/engine.hpp"

namespace sjp::engine {

struct JobRecord {
  JobId id;
  JobState state = JobState::pending;
  /// Good until it ends.
  JobSlot slot = 0;
  Access access = Access::checked;
  std::shared_ptr<const JobDetail> detail;
  /// A job that runs shows only the partition that it runs in, and a requeue brings these back.
  Names partitions_before_start;
};

class JobTable final : public Observer {
 public:
  JobTable(const Engine& engine, Seconds keeps_ended_s)
      : engine_(engine), keeps_ended_s_(keeps_ended_s) {}

  /// A task `in_array_record` shows only as part of that record, until it is split off.
  void add(JobRecord record, bool in_array_record);
  void set_detail(JobRecord& record, JobDetail detail);
  void split_off(JobId task);
  [[nodiscard]] bool is_in_array_record(JobId id) const;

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
  /// The record behind a row of the queue, or null if there is no such row.
  [[nodiscard]] const JobRecord* shown_as(JobId id) const;
  [[nodiscard]] Job row(JobId id, const JobRecord& record) const;
  void read_standing(Job& job, JobSlot slot) const;
  [[nodiscard]] std::vector<PlannedStart> plans() const;
  void note_change(JobId id);
  void forget_old_jobs();

  const Engine& engine_;
  Seconds keeps_ended_s_;
  std::map<JobId, JobRecord> records_;
  std::vector<JobRecord*> by_slot_;
  /// By array: the tasks that are still in its record.
  std::map<std::uint32_t, std::set<std::uint32_t>> queued_tasks_;
  std::deque<std::pair<Time, JobId>> ended_;
  std::uint64_t changes_ = 0;

  /// The last queue shown, from which the next is made by merging in the rows that changed.
  std::shared_ptr<const Queue> shown_;
  std::vector<JobSlot> shown_slots_;
  std::uint64_t shown_version_ = 0;
  std::uint64_t shown_standings_ = 0;
  std::vector<JobId> changed_;
};

}  // namespace sjp::engine
