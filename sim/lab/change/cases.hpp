// From a site's files and a change to something that can be run.
#pragma once

#include <functional>

#include "io/slurm_conf/slurm_conf.hpp"
#include "model/study/node_events.hpp"
#include "sim/lab/change/change.hpp"
#include "sim/lab/workloads/workload_source.hpp"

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
  /// sjpd runs at the site, in whatever mode.
  bool has_sjp = false;
  /// As in `Scenario`. The trace must then have its `unexplained_s`.
  bool keeps_unexplained = false;
  /// Applied before a case's own.
  Change change;
  /// From a stamp, and its reading as UTC. Without it, the trace is in UTC.
  std::function<Time(std::string_view, Time)> on_trace_clock;
};

struct Case {
  std::string label;
  /// Its own, without that of the inputs.
  Change change;
  WorkloadSource workload;
  /// Without a trace, which depends on the replica.
  Scenario scenario;
  /// It is not replayed: its schedule is the one that the trace records.
  bool is_record = false;
  /// `Measurement::why` is wanted.
  bool explains = false;
  /// For `Measurement::uncapped`: as `Why::capped`, of the site as it is.
  std::shared_ptr<const std::vector<JobId>> capped;
};

/// Applies the change. Throws `UsageError` for a wrong edit.
[[nodiscard]] Case make_case(const Inputs& inputs, const Change& change);

}  // namespace sjp
