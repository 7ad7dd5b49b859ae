// A Slurm controller on the virtual clock, behind the same port as libslurm.
#pragma once

#include "model/daemon/controller.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

/// The controller would not take a job. The text is the reason.
class Rejected : public Error {
 public:
  using Error::Error;
};

/// One `sbatch`, after the hook.
struct Submission {
  Request request;
  /// How long it would run if nothing ended it. No scheduler sees this.
  Seconds run_s = unlimited;
  /// Empty gives the user of the association with `request.uid`, or else `user<uid>`.
  std::string user;
  std::string name;
  std::int32_t nice = 0;
  /// With `request.array`: tasks 0 to `array_tasks - 1`, at most `throttle` at once if not zero.
  std::int32_t array_tasks = 1;
  std::int32_t throttle = 0;
};

struct ControllerOptions {
  SchedulerKind scheduler = SchedulerKind::slurm;
  Time start_at = 0;
  /// `MinJobAge`: a job that has ended leaves the queue at the first submission or end after this.
  Seconds keeps_ended_s = 300;
  /// As `Scenario::skips_idle`.
  bool skips_idle = true;
  /// How many jobs its reader changes in one round. Zero keeps every job awake.
  std::size_t most_changes = 0;
};

/// Not for several threads at once: whoever shares it holds a lock. Nothing happens between calls.
class SimulatedController final : public Controller {
 public:
  explicit SimulatedController(SlurmConf conf, Accounting accounting = {},
                               ControllerOptions options = {});
  ~SimulatedController() override;

  // The port. `update_job` checks as little as Slurm does: a pin outside the job's partitions
  // leaves it in BadConstraints, and a new partition or QOS costs it its age for a while.
  Snapshot read(ReadPlan plan, Time now) override;
  std::optional<Job> read_job(JobId id) override;
  UpdateOutcome update_job(const JobChange& change) override;
  std::optional<CpuCaps> read_cpu_caps(const std::string& qos) override;
  void set_cpu_caps(const std::string& qos, CpuCaps caps) override;
  bool is_active() override { return true; }

  [[nodiscard]] Time now() const;
  /// The next time at which a job may start or end, or anything that `read` shows may change.
  /// It is `now()` when a call has left work to do, and `never` when nothing is left.
  [[nodiscard]] Time next_event_at() const;
  /// Does all that is due up to and including `time`.
  void advance_to(Time time);

  /// These go up whenever a read of that part would give something new. `nodes_version` also
  /// covers reservations, and `accounting_version` the configuration.
  [[nodiscard]] std::uint64_t nodes_version() const;
  [[nodiscard]] std::uint64_t queue_version() const;
  [[nodiscard]] std::uint64_t accounting_version() const;

  [[nodiscard]] const Cluster& cluster() const;
  /// Jobs that are pending or running.
  [[nodiscard]] std::size_t live_jobs() const;

  // What users do. Each acts at `now()`, and a bare array id means every task.
  /// Throws `Rejected` where Slurm would refuse the job.
  JobId submit(const Submission& submission);
  /// `scontrol update`, which passes no guard. Throws `ControllerError` where Slurm gives an error.
  void update_as_user(JobId id, const JobFields& fields);
  void set_held(JobId id, bool held);
  /// Puts a running job back in the queue, pin and all.
  void requeue(JobId id);
  void cancel(JobId id);

  // What administrators do.
  /// Jobs that run there go on.
  void set_node_condition(NodeIndex node, NodeCondition condition);
  void add_reservation(Reservation reservation);
  void remove_reservation(std::string_view name);
  /// On at first. Without `sjp.modify`, `update_job` refuses nothing: it overwrites a user's
  /// change, stores the guard's `expect` field in the comment, and resizes a job that has started.
  void set_guard(bool on);

  /// The state behind the port, through which a replay submits the jobs of a trace.
  struct Parts;
  [[nodiscard]] Parts& parts() { return *parts_; }

 private:
  std::unique_ptr<Parts> parts_;
};

}  // namespace sjp
