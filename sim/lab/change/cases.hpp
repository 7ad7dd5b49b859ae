// From a site's files and a list of `KEY=VALUE` to something that can be run.
//
// A key is one of slurm.conf, a scheduler parameter, `section.key` of sjp.toml, a key of a
// QOS, a partition or a node, or the name of a
// flag that describes a run, such as `placement` or `time-limits`. Flags, `--set`, `--sweep` and
// tuning all come down to such lists.
#pragma once

#include <functional>

#include "io/slurm_conf/slurm_conf.hpp"
#include "model/study/node_events.hpp"
#include "sim/lab/workloads/workload_source.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

/// What the runs of an experiment share.
struct Inputs {
  WorkloadSource workload;
  SlurmConfText conf;
  /// The machine is not the trace's own.
  bool is_made_up = false;
  Accounting accounting;
  std::vector<NodeEvent> node_events;
  Settings settings;
  /// Applied before a case's own.
  Names assignments;
  /// From a stamp, and its reading as UTC. Without it, the trace is in UTC.
  std::function<Time(std::string_view, Time)> on_trace_clock;
};

struct Case {
  std::string label;
  /// Its own, without those of the inputs.
  Names assignments;
  WorkloadSource workload;
  /// Without a trace, which depends on the replica.
  Scenario scenario;
  /// `Measurement::why` is wanted.
  bool explains = false;
};

/// Of two assignments to one key the later stands. Throws `UsageError` for a wrong one.
[[nodiscard]] Case make_case(const Inputs& inputs, const Names& assignments);

struct Axis {
  std::string key;
  Names values;
};

/// `KEY=V1,V2,…`, or the name of a priority weight. Commas within brackets do not part values.
[[nodiscard]] Axis parse_sweep(std::string_view text);

/// Every combination, with the last axis turning fastest. Beside a run with sjp, those without it
/// are not repeated for settings that only the packer reads.
[[nodiscard]] std::vector<Case> make_cases(const Inputs& inputs, const std::vector<Axis>& axes);

/// A line for each assignment that cannot change any of these runs.
[[nodiscard]] Names idle_assignments(const Inputs& inputs, const std::vector<Case>& cases);

[[nodiscard]] bool is_of_sjp_toml(std::string_view assignment);
[[nodiscard]] std::string_view key_of(std::string_view assignment);
[[nodiscard]] std::string_view value_of(std::string_view assignment);

}  // namespace sjp
