// Answers for one job from a record.
#pragma once

#include <functional>

#include "model/answer/job_answer.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

/// What Slurm's commands say of a pending job, and no record does.
struct PendingNow {
  std::string reason;
  std::string dependency;
  std::string licenses;
  Names nodelist;
  Names exclude;
  /// Of all the pending jobs that can be seen.
  std::map<JobId, std::uint32_t> priorities;
  std::vector<NodeIndex> out;
};

struct RecordedJobQuestion {
  /// A position as for `Trace::at`.
  std::uint32_t job = 0;
  std::optional<PendingNow> live;
  /// False leaves a pending job with its spans alone.
  bool looks_ahead = true;
  /// False if the record lacks other users' jobs.
  bool sees_all_jobs = true;
  /// False if the record is too short for fair-share.
  bool knows_usage = true;
  std::function<bool()> gives_up;
};

/// The last run of that id. For a bare array id, the first task that is pending, or else the one
/// that waited longest.
[[nodiscard]] std::optional<std::uint32_t> find_job(const Trace& trace, std::string_view id);

/// Of a long record it goes through only the part about the job.
[[nodiscard]] JobAnswer answer_from_record(const Scenario& scenario,
                                           const RecordedJobQuestion& question);

}  // namespace sjp
