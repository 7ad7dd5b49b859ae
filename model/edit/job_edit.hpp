// Changing a queued job and its mark as one.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/edit/marked_job.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {

/// A change in the making.
class JobEdit {
 public:
  explicit JobEdit(const Job& job);

  JobFields fields;
  Mark mark;

  /// Rule `pin-expiry`. If a person has changed the job's partitions meanwhile, theirs stand.
  void release_pin();
  /// Gives back the job's own QOS and partitions, unless a person has set another QOS meanwhile.
  void end_loan();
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
