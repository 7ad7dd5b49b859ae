// Jobs as the controller's queue shows them.
#pragma once

#include <memory>

#include "model/slurm/admin_comment.hpp"
#include "model/slurm/job_request.hpp"

namespace sjp {

/// `39`, or `39_4` for a task of array 39, whether or not it has a record of its own yet.
struct JobId {
  static constexpr std::uint32_t no_task = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t number = 0;
  std::uint32_t task = no_task;

  auto operator<=>(const JobId&) const = default;
};

[[nodiscard]] std::string to_string(JobId id);
[[nodiscard]] std::optional<JobId> parse_job_id(std::string_view text);

enum class JobState : std::uint8_t { pending, running, ended };

/// Slurm's reasons for waiting, as far as a decision turns on them.
enum class Reason : std::uint8_t {
  none,
  resources,
  priority,
  /// `ReqNodeNotAvail`, which Slurm gives for full and for drained nodes alike.
  node_unavailable,
  bad_constraints,
  /// `QOSMaxCpuPerUserLimit` and `MaxCpuPerAccount`.
  user_cpu_cap,
  account_cpu_cap,
  /// Another cap on the jobs, CPUs, memory, nodes or generic resources that a user or an account
  /// has running at once.
  running_cap,
  /// Any other limit of a QOS or an association.
  usage_limit,
  held,
  dependency,
  begin_time,
  /// `JobArrayTaskLimit`.
  throttle,
  licenses,
  other,
};

/// The part of a job that seldom changes, shared between snapshots for as long as it does not.
struct JobDetail {
  /// With the job's present partitions, nodes and comment, and the account, QOS, memory and
  /// time limit that Slurm filled in.
  Request request;
  /// `parse_comment(request.admin_comment).mark`.
  Mark mark;
  std::string user;
  std::string name;
  Time submit_at = 0;
  /// `never` while it is held or depends on another job.
  Time eligible_at = never;
  /// Zero until it starts.
  Time start_at = 0;
  /// Zero until it ends.
  Time end_at = 0;
  std::int32_t restarts = 0;
  /// `--array=…%N`; zero for none.
  std::int32_t throttle = 0;
  /// What is left of `--dependency`, as squeue shows it: `afterok:12(unfulfilled)`.
  std::string dependency;
  /// `--licenses`, as it was given.
  std::string licenses;
  /// Of a job that runs.
  std::vector<NodeAllocation> shares;
  /// Of an array's record for tasks not yet split off, whose id has no task: the first of them,
  /// `max_listed_tasks` at most, in order.
  std::vector<std::uint32_t> queued_tasks;

  /// How many more it has.
  std::int32_t unlisted_tasks = 0;

  static constexpr std::size_t max_listed_tasks = 1024;

  /// How many jobs the record stands for.
  [[nodiscard]] std::int32_t job_count() const {
    return std::max(static_cast<std::int32_t>(queued_tasks.size()) + unlisted_tasks, 1);
  }

  bool operator==(const JobDetail&) const = default;
};

struct Job {
  JobId id;
  JobState state = JobState::pending;
  Reason reason = Reason::none;
  /// It waits behind more jobs just like it than one round of decisions can reach, and its reason
  /// and priority are not kept up. Only the simulator can tell that.
  bool is_dormant = false;
  std::uint32_t priority = 0;
  /// When a scheduler last considered it.
  Time evaluated_at = 0;
  std::shared_ptr<const JobDetail> detail;
  /// Of a pending job: Slurm's name for the reason, such as `PartitionTimeLimit`, and the text that
  /// squeue shows in its place, if it does. The simulator leaves both empty.
  std::string_view reason_name;
  std::shared_ptr<const std::string> reason_note;
};

/// The node of our pin, if the job is pending and still has it.
[[nodiscard]] std::optional<std::string_view> our_pin(const Job& job);

/// Whether that pin is one of `Mark::gathered`.
[[nodiscard]] bool is_gathered(const Job& job);

/// Pending because of a cap on what its user or account has running.
[[nodiscard]] bool is_capped(const Job& job);

/// Pending for want of room, and not held by a limit, a dependency or a person.
[[nodiscard]] bool lacks_room(const Job& job);

}  // namespace sjp
