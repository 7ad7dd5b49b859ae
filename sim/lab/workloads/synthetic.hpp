// The synthetic workloads. docs/internals/replays.md states what each assumes.
#pragma once

#include "model/slurm/accounting.hpp"
#include "model/slurm/scheduler_config.hpp"
#include "model/study/trace.hpp"

namespace sjp {

enum class WorkloadKind : std::uint8_t { lab, slim_fat, slim_fat_arrays, gpu_mix };

struct WorkloadSpec {
  WorkloadKind kind = WorkloadKind::lab;
  /// Otherwise 400 for `lab`, and for `slim-fat` as many as fill 14 days.
  std::optional<std::size_t> jobs;
  /// CPU time asked over what the workload's own machine has. Otherwise 0.65 for `slim-fat`, and
  /// for `lab` whatever a job each 90 s comes to.
  std::optional<double> load;
  std::uint64_t seed = 1;

  bool operator==(const WorkloadSpec&) const = default;
};

[[nodiscard]] std::string_view to_string(WorkloadKind kind);
[[nodiscard]] std::optional<WorkloadKind> parse_workload(std::string_view name);

/// No job names a partition. Time begins on Monday 2 January 2023, UTC.
[[nodiscard]] Trace draw_workload(const WorkloadSpec& spec);

/// The machine that the workload is meant for, and the QOS that its jobs name.
[[nodiscard]] std::string_view conf_of(WorkloadKind kind);
[[nodiscard]] SlurmConf machine_of(WorkloadKind kind);
[[nodiscard]] Accounting accounting_of(WorkloadKind kind);

}  // namespace sjp
