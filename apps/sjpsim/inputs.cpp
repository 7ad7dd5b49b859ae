#include "apps/sjpsim/inputs.hpp"

#include <algorithm>
#include <filesystem>

#include "conf/settings_file.hpp"
#include "io/journal/reader.hpp"
#include "io/terminal/program.hpp"
#include "io/traces/row_notes.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacctmgr.hpp"
#include "io/traces/swf.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

namespace fs = std::filesystem;

/// A file that must be there is named even if it is not, so that its reader can say so.
void take_from_site(const fs::path& site, const std::string& name, bool needed, std::string& path) {
  if (!path.empty()) return;
  std::error_code unreadable;
  if (fs::exists(site / name, unreadable) || needed) path = site / name;
  if (!fs::exists(site / name, unreadable) && fs::exists(site / (name + ".gz"), unreadable)) {
    path = site / (name + ".gz");
  }
}

Flags with_site_files(Flags flags) {
  if (flags.site.empty()) return flags;
  std::error_code unreadable;
  if (!fs::is_directory(flags.site, unreadable)) {
    throw Error(flags.site + ": " + (unreadable ? unreadable.message() : "not a folder"));
  }
  if ((flags.swf + flags.journal + flags.workload).empty()) {
    take_from_site(flags.site, "trace.sacct", true, flags.sacct);
  }
  take_from_site(flags.site, "slurm.conf", true, flags.slurm_conf);
  take_from_site(flags.site, "assoc.txt", false, flags.assoc);
  take_from_site(flags.site, "qos.txt", false, flags.qos);
  return flags;
}

/// Every value that the key takes in some run, in order.
Names values_for(const Flags& flags, std::string_view key) {
  const auto axis = std::ranges::find(flags.axes, key, &Axis::key);
  if (axis != flags.axes.end()) return axis->values;
  Names values;
  for (const std::string& assignment : flags.assignments) {
    if (key_of(assignment) == key) values = {std::string(value_of(assignment))};
  }
  return values;
}

Trace read_trace(const Flags& flags) {
  if (!flags.swf.empty()) return read_swf(flags.swf);
  if (!flags.journal.empty()) {
    Trace trace = JournalReader(flags.journal).trace();
    if (trace.jobs.empty()) throw Error(flags.journal + " holds no job that has ended");
    return trace;
  }
  const Names limits = values_for(flags, "time-limits");
  return read_sacct(flags.sacct, {.format = flags.sacct_format,
                                  .needs_limits = limits.empty() || contains(limits, "recorded")});
}

void load_workload(const Flags& flags, LoadedInputs& loaded) {
  WorkloadSource& workload = loaded.inputs.workload;
  workload.synthetic.seed = flags.seed;
  if (!flags.sacct_format.empty() && flags.sacct.empty()) {
    throw UsageError("--sacct-format needs --sacct");
  }
  // The parser lets through only one of them.
  const std::string path = flags.sacct + flags.swf + flags.journal;
  if (!path.empty()) {
    workload.recorded = std::make_shared<const Trace>(read_trace(flags));
    loaded.source = path == "-" ? "standard input" : path;
    loaded.warnings = row_notes(*workload.recorded);
    return;
  }
  const auto kind = flags.workload.empty() ? WorkloadKind::lab : parse_workload(flags.workload);
  if (!kind) {
    throw UsageError("--workload must be lab or slim-fat, not " + quoted_text(flags.workload));
  }
  workload.synthetic.kind = *kind;
  loaded.inputs.accounting = accounting_of(*kind);
  loaded.source = "the synthetic " + std::string(to_string(*kind)) + " workload";
}

/// Without a slurm.conf: the embedded one, and what the workload needs of the machine.
void assume_cluster(const Flags& flags, LoadedInputs& loaded) {
  Inputs& inputs = loaded.inputs;
  const WorkloadKind kind = inputs.workload.synthetic.kind;
  const Trace* trace = inputs.workload.recorded.get();
  const bool has_nodes = !values_for(flags, "nodes").empty();
  inputs.conf = slurm_conf_from_string(conf_of(kind), "the embedded slurm.conf");
  if (!flags.swf.empty()) {
    if (trace->max_processors == 0 && !has_nodes) {
      throw Error(loaded.source + " has no MaxProcs line: give --nodes or --slurm-conf");
    }
    inputs.assignments = {"cpus=1"};
    if (!has_nodes) inputs.assignments.push_back("nodes=" + std::to_string(trace->max_processors));
  } else if (trace == nullptr && kind == WorkloadKind::lab) {
    inputs.assignments = {"gpus=" +
                          std::to_string(machine_of(kind).cluster.nodes[0].capacity.gpus)};
  } else if (trace != nullptr && !has_nodes) {
    loaded.warnings.emplace_back(
        "the machine is made up: give yours with --slurm-conf, or --nodes and --cpus");
  }
}

void add_warning(Study& study, const std::string& warning) {
  if (contains(study.warnings, warning)) return;
  study.warnings.push_back(warning);
  print_warning(warning);
}

}  // namespace

LoadedInputs load_inputs(const Flags& given) {
  const Flags flags = with_site_files(given);
  LoadedInputs loaded{.files = {flags.sacct, flags.swf, flags.journal, flags.slurm_conf,
                                flags.assoc, flags.qos, flags.config}};
  std::erase(loaded.files, "");
  if (std::ranges::count(loaded.files, "-") > 1) {
    throw UsageError("only one file can come from standard input");
  }
  Inputs& inputs = loaded.inputs;
  load_workload(flags, loaded);
  if (flags.slurm_conf.empty()) {
    assume_cluster(flags, loaded);
  } else {
    inputs.conf = load_slurm_conf(flags.slurm_conf);
  }
  std::ranges::copy(flags.assignments, std::back_inserter(inputs.assignments));

  if (!flags.config.empty()) {
    const LoadedSettings file = read_settings(flags.config);
    inputs.settings = file.settings;
    std::ranges::copy(file.warnings, std::back_inserter(loaded.warnings));
  }
  if (!flags.qos.empty()) inputs.accounting.qos = read_qos(flags.qos, loaded.warnings);
  if (!flags.assoc.empty()) {
    const std::string cluster =
        interpret_slurm_conf(inputs.conf, {.policy_only = true}).cluster.name;
    inputs.accounting.associations = read_associations(flags.assoc, loaded.warnings, cluster);
  }
  return loaded;
}

Study begin_study(const LoadedInputs& loaded, const std::vector<Case>& cases) {
  const WorkloadSource& workload = cases.front().workload;
  const std::shared_ptr<const Trace> trace =
      workload.recorded ? workload.recorded : replica_of(workload, 0);
  const Cluster& cluster = cases.front().scenario.conf.cluster;
  Study study{.source = loaded.source,
              .synthetic = trace->synthetic,
              .rows = trace->rows,
              .jobs = std::ssize(trace->jobs),
              .nodes = std::ssize(cluster.nodes),
              .capacity = cluster.capacity(),
              .counts_memory = cluster.counts_memory};
  for (const auto& [reason, rows] : trace->skipped) study.skipped[reason] = rows.count;

  for (const std::string& warning : loaded.warnings) add_warning(study, warning);
  for (const Case& run : cases) {
    for (const std::string& warning : run.scenario.conf.warnings) add_warning(study, warning);
  }
  for (const std::string& warning : idle_assignments(loaded.inputs, cases)) {
    add_warning(study, warning);
  }
  return study;
}

void add_runs(Study& study, std::vector<RunResult> runs) {
  study.runs = std::move(runs);
  for (const RunResult& run : study.runs) {
    // The other replicas would say the same, with other counts.
    for (const std::string& warning : run.replicas.front().warnings) add_warning(study, warning);
    if (run.mean(&Metrics::unschedulable) != study.runs.front().mean(&Metrics::unschedulable)) {
      add_warning(study,
                  "some jobs are unschedulable in only some runs, so the waits compared "
                  "are not all of the same jobs");
    }
  }
}

}  // namespace sjp
