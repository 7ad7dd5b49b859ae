// The state behind the simulated controller's port.
#pragma once

#include "sim/replay/port/controller.hpp"
#include "sim/replay/port/job_table.hpp"

namespace sjp {

struct SimulatedController::Parts {
  /// A job as it is entered, once it has been let in.
  struct Entrant {
    JobId id;
    engine::Access access = engine::Access::checked;
    /// For `Start::tag`.
    std::uint32_t tag = 0;
    /// As in `Submission`.
    Seconds run_s = unlimited;
    std::int32_t nice = 0;
    std::int32_t throttle = 0;
    std::uint32_t het_job = 0;
  };

  Parts(SlurmConf conf, Accounting accounting, const ControllerOptions& options);

  /// With all that Slurm fills in. The tasks of an array share it.
  [[nodiscard]] std::shared_ptr<JobDetail> detail_of(Submission submission,
                                                     const engine::JobTerms& terms,
                                                     Time submit_at) const;
  engine::JobSlot enter(std::shared_ptr<JobDetail> detail, const engine::JobTerms& terms,
                        const Entrant& entrant);
  /// Of a pending job.
  void rewrite(engine::JobRecord& record, const JobFields& fields);
  /// Cuts a running job down to those of its nodes that are named. False if it lacks any of them.
  bool resize(engine::JobRecord& record, const Names& nodelist);
  [[nodiscard]] engine::JobTerms terms_of(const JobDetail& detail, engine::Access access);

  engine::Engine engine;
  engine::JobTable job_table;
  bool has_guard = true;
  std::uint32_t next_id = 1;
  std::uint64_t accounting_version = 0;

  /// What was last read, and the versions that its parts were made from.
  Snapshot shown;
  engine::Engine::Versions shown_versions;
  std::uint64_t shown_accounting_version = 0;
};

}  // namespace sjp
