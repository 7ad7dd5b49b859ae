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
    bool in_array_record = false;
    /// For a warm start: when it became eligible, if that is past.
    std::optional<Time> waits_since;
    std::uint32_t het_job = 0;
  };

  Parts(SlurmConf conf, Accounting accounting, const ControllerOptions& options);

  engine::JobSlot enter(const Submission& submission, const Entrant& entrant);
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
