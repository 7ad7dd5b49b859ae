// What the decisions about queued jobs share: reading a job's mark, and changing job and mark as
// one.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/room/table.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {

/// Rule `array-tasks`: how many array tasks one plan may split off.
inline constexpr std::size_t max_splits = 16;

/// Rule `people-win`: we placed the job, and it has the partitions and the node that we last gave
/// it.
[[nodiscard]] bool is_as_we_left_it(const Job& job);

/// The partitions that the job has, or will have again when our pin goes.
[[nodiscard]] Names unpinned_partitions(const Job& job);

/// Rule `way-home`: whether, but for any pin, the job lacks a partition that it would have had.
[[nodiscard]] bool is_away(const Job& job);

/// Rule `settling`: from when a job that we changed may be changed again.
[[nodiscard]] Time settles_at(const Job& job, const Settings& settings);

/// Rule `starvation`: from when the job has waited longer than its budget.
[[nodiscard]] Time starves_at(const Job& job, const Site& site);

/// The job's id, or those of the array tasks that its record stands for, `most` at most.
[[nodiscard]] std::vector<JobId> ids_of(const Job& job, std::size_t most);

/// What the user submitted, as far as the job and its mark tell: the request for `place` in
/// observe mode and for `sjpctl explain`.
[[nodiscard]] Request as_submitted(const Job& job, const Site& site);

/// A change in the making.
class JobEdit {
 public:
  explicit JobEdit(const Job& job);

  JobFields fields;
  Mark mark;

  /// Rule `pin-expiry`. If a person has changed the job's partitions meanwhile, theirs stand.
  void release_pin();
  /// Of a job that is as we left it and has no pin: gives it these, and says so in the mark.
  void set_partitions(Names partitions);
  /// Rule `way-home`: adds the partitions that the job would have had.
  void add_home();
  /// Notes the partitions that `sjpctl undo` goes back to, unless an earlier change did.
  void remember_origin();

  [[nodiscard]] JobChange finish(JobId id, ChangeKind kind, std::string why, Time now) const;

 private:
  const Job& job_;
};

}  // namespace sjp
