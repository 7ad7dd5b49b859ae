// The port behind which stand libslurm and the simulated controller.
#pragma once

#include "model/edit/job_change.hpp"
#include "model/slurm/snapshot.hpp"
#include "model/util/error.hpp"

namespace sjp {

/// The controller did not answer, or would not. A write that throws may still have been applied.
class ControllerError : public Error {
 public:
  using Error::Error;
};

/// Nodes and reservations are always read. The first read, and one that finds the list of nodes
/// changed, reads everything.
struct ReadPlan {
  bool queue = false;
  /// The configuration, QOS and associations, which cost the controller the most.
  bool accounting = false;
};

enum class UpdateOutcome : std::uint8_t {
  applied,
  /// The guard found the job started or changed, or the job is gone. Nothing was written.
  refused,
};

/// Any call may block for 10 s. `read` has one caller and the other calls one more, at once.
class Controller {
 public:
  Controller() = default;
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  virtual ~Controller() = default;

  /// Reads the queue before the nodes, so that a job that starts in between counts twice rather
  /// than not at all. The parts that it reads are stamped `now`; the others keep their stamps.
  virtual Snapshot read(ReadPlan plan, Time now) = 0;

  /// One job afresh, without its shares. A task still in its array's record gives that record.
  virtual std::optional<Job> read_job(JobId id) = 0;

  /// Writes the fields that differ, and the comment with what the guard should expect, in one call.
  virtual UpdateOutcome update_job(const JobChange& change) = 0;

  /// One QOS's caps afresh, so that a pulse never overwrites an edit. Nothing if the QOS is gone.
  virtual std::optional<CpuCaps> read_cpu_caps(const std::string& qos) = 0;

  virtual void set_cpu_caps(const std::string& qos, CpuCaps caps) = 0;

  /// False beside a standby controller, where nothing may be written.
  virtual bool is_active() = 0;
};

}  // namespace sjp
