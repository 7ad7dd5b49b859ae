#include "apps/sjpsim/inputs.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "apps/sjpsim/installed_sjp.hpp"
#include "apps/sjpsim/record_use.hpp"
#include "conf/settings_file.hpp"
#include "io/journal/reader.hpp"
#include "io/terminal/program.hpp"
#include "io/traces/capture.hpp"
#include "io/traces/node_events.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacctmgr.hpp"
#include "io/traces/swf.hpp"
#include "io/traces/table/row_notes.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"
#include "sim/lab/experiments/site_checks.hpp"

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

Flags with_site_files(const Flags& given) {
  Flags flags = given;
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
  take_from_site(flags.site, "installed.toml", false, flags.config);
  // They are of the site's own period.
  if ((given.sacct + flags.swf + flags.journal + flags.workload).empty()) {
    take_from_site(flags.site, "reservations.txt", false, flags.reservations);
    take_from_site(flags.site, "events.txt", false, flags.events);
  }
  return flags;
}

/// Every value that the key takes in some run, in order.
Names values_for(const Flags& flags, std::string_view key) {
  Names values;
  for (const Edit& edit : flags.change.edits) {
    if (edit.full_key() == key) values = {edit.value_text()};
  }
  for (const Axis& axis : flags.axes) {
    if (axis.front().full_key() != key) continue;
    values.clear();
    for (const Edit& edit : axis) values.push_back(edit.value_text());
  }
  return values;
}

/// When the period begins, if the trace is that of a capture.
std::optional<Time> capture_began_at(const Flags& flags) {
  const fs::path trace = flags.sacct;
  if (!trace.filename().string().starts_with("trace.sacct")) return std::nullopt;
  return captured_since(trace.parent_path() / "slurm.conf");
}

std::string time_zone_of(const Flags& flags) {
  const char* const zone = std::getenv("TZ");
  if (!flags.time_zone.empty() || zone == nullptr) return flags.time_zone;
  return flags.sacct.empty() || capture_began_at(flags) ? "" : zone;
}

/// The dates are on the trace's clock.
Period period_of(const Flags& flags, const Trace& trace) {
  const auto moment = [&](const std::string& text) {
    const Time at = parse_moment(text, std::time(nullptr));
    return parse_stamp(text) ? TimeZone(time_zone_of(flags)).read(text, at).early : at;
  };
  Period period = trace.period;
  if (const auto since = capture_began_at(flags); since > trace.jobs.front().submit_at)
    period.since = *since;
  if (!flags.since.empty()) period.since = moment(flags.since);
  if (!flags.until.empty()) period.until = moment(flags.until);
  if (std::ranges::none_of(trace.jobs,
                           [&](const TraceJob& job) { return period.contains(job.eligible_at); })) {
    throw Error("no job became eligible in the period: they were submitted from " +
                stamp_text(trace.jobs.front().submit_at) + " to " +
                stamp_text(trace.jobs.back().submit_at) + " UTC");
  }
  return period;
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
                                  .needs_limits = limits.empty() || contains(limits, "recorded"),
                                  .date_order = flags.date_order,
                                  .time_zone = time_zone_of(flags)});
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
    Trace trace = read_trace(flags);
    workload.period = trace.period = period_of(flags, trace);
    if (capture_began_at(flags)) {
      const Names gaps = captured_gaps(fs::path(path).parent_path());
      trace.is_partial = !gaps.empty();
      if (trace.is_partial) loaded.warnings.add(Warnings::grave, partial_capture_text(gaps));
    }
    workload.recorded = std::make_shared<const Trace>(std::move(trace));
    loaded.source = path == "-" ? "standard input" : path;
    return;
  }
  const auto kind = flags.workload.empty() ? WorkloadKind::lab : parse_workload(flags.workload);
  if (!kind) {
    throw UsageError("--workload must be lab, slim-fat, slim-fat-arrays or gpu-mix, not " +
                     quoted_text(flags.workload));
  }
  workload.synthetic.kind = *kind;
  if (!(flags.since + flags.until).empty())
    workload.period = period_of(flags, draw_workload(workload.synthetic));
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
  inputs.is_made_up = trace != nullptr;
  if (!flags.swf.empty()) {
    if (trace->max_processors == 0 && !has_nodes) {
      throw Error(loaded.source + " has no MaxProcs line: give --nodes or --slurm-conf");
    }
    inputs.change = {{EditOf::run, "cpus", "1"}};
    if (!has_nodes)
      inputs.change += {{EditOf::run, "nodes", std::to_string(trace->max_processors)}};
  } else if (trace == nullptr && kind == WorkloadKind::lab &&
             (has_nodes || !values_for(flags, "cpus").empty())) {
    const std::int32_t gpus = machine_of(kind).cluster.nodes[0].capacity.gpus;
    inputs.change = {{EditOf::run, "gpus", std::to_string(gpus)}};
  } else if (trace != nullptr && !has_nodes) {
    loaded.warnings.add(
        Warnings::grave,
        "the machine is made up: give yours with --slurm-conf, or --nodes and --cpus");
  }
}

void load_accounting(const Flags& flags, Inputs& inputs, Warnings& warnings) {
  Names lines;
  if (!flags.qos.empty()) inputs.accounting.qos = read_qos(flags.qos, lines);
  if (!flags.assoc.empty()) {
    const std::string cluster =
        interpret_slurm_conf(inputs.conf, {.policy_only = true}).cluster.name;
    inputs.accounting.associations = read_associations(flags.assoc, lines, cluster);
  }
  warnings.add(Warnings::about_settings, lines);
}

void load_against(const Flags& given, LoadedInputs& loaded) {
  const Flags flags = with_site_files({.site = given.against, .workload = "the same"});
  Inputs& other = loaded.against.emplace(loaded.inputs);
  other.conf = load_slurm_conf(flags.slurm_conf);
  other.is_made_up = false;
  other.change = given.change;
  other.accounting = {};
  load_accounting(flags, other, loaded.warnings);
  for (const auto& [own, theirs, name] : {std::tuple(given.qos, flags.qos, "qos.txt"),
                                          std::tuple(given.assoc, flags.assoc, "assoc.txt")}) {
    if (!theirs.empty()) loaded.files.push_back(theirs);
    if (theirs.empty() && !own.empty())
      loaded.warnings.add(Warnings::grave,
                          given.against + " has no " + name + ", so its run has none either");
  }
  loaded.files.push_back(flags.slurm_conf);
}

void load_node_events(const Flags& flags, LoadedInputs& loaded) {
  Inputs& inputs = loaded.inputs;
  Names lines;
  for (const auto& [path, read] : {std::pair(flags.reservations, &read_reservations),
                                   std::pair(flags.events, &read_outages)}) {
    if (path.empty()) continue;
    std::ranges::move(
        read(TextInput::open(path, settings_limits), TimeZone(time_zone_of(flags)), lines),
        std::back_inserter(inputs.node_events));
  }
  loaded.warnings.add(Warnings::about_settings, lines);
}

void warn_of_cases(const Inputs& inputs, const std::vector<Case>& cases, Warnings& warnings) {
  warnings.add(Warnings::grave, idle_edits(inputs, cases));
  for (const Case& run : cases) {
    const SlurmConf& conf = run.scenario.conf;
    warnings.add(Warnings::grave, site_warnings(run));
    warnings.add(Warnings::about_settings, conf.warnings);
    if (conf.slight.empty() || run.is_record) continue;
    warnings.add(
        Warnings::harmless,
        join(conf.slight, ", ") + (conf.slight.size() > 1 ? " are" : " is") + " not modelled");
  }
}

void warn_of_runs(const std::vector<RunResult>& runs, bool were_asked_for, Warnings& warnings) {
  for (const RunResult& run : runs) {
    // The other replicas would say the same, with other counts.
    warnings.add(Warnings::about_jobs, run.replicas.front().warnings);
    if (run.mean(&Metrics::unschedulable) != runs.front().mean(&Metrics::unschedulable)) {
      warnings.add(Warnings::grave,
                   "some jobs are unschedulable in only some runs, so the waits compared "
                   "are not all of the same jobs");
    }
  }
  const auto is_as_first = [&](const RunResult& run) {
    return std::ranges::all_of(all_metrics, [&](const MetricInfo& info) {
      return run.samples(info.metric) == runs.front().samples(info.metric);
    });
  };
  if (were_asked_for && runs.size() > 1 && runs.front().mean(&Metrics::mean_wait_s) > 0 &&
      std::ranges::all_of(runs, is_as_first))
    warnings.add(Warnings::about_jobs,
                 "all runs gave the same figures, so what was varied has no effect on these jobs");
}

}  // namespace

LoadedInputs load_inputs(const Flags& given) {
  const Flags flags = with_site_files(given);
  LoadedInputs loaded{.files = {flags.sacct, flags.swf, flags.journal, flags.slurm_conf,
                                flags.assoc, flags.qos, flags.config, flags.reservations,
                                flags.events}};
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

  if (!flags.config.empty()) {
    const LoadedSettings file = read_settings(flags.config);
    inputs.settings = file.settings;
    loaded.warnings.add(Warnings::about_settings, file.warnings);
  }
  load_accounting(flags, inputs, loaded.warnings);
  load_node_events(flags, loaded);
  loaded.time_zone = time_zone_of(flags);
  inputs.on_trace_clock = [zone = loaded.time_zone](std::string_view stamp, Time as_utc) {
    return TimeZone(zone).read(stamp, as_utc).early;
  };
  weigh_record(flags, loaded);
  if (loaded.why_of_replay.empty()) loaded.as_recorded = inputs;
  const bool needs_no_replay = flags.command == Command::job || flags.tests_forecast ||
                               (flags.command == Command::why && loaded.as_recorded);
  if (!needs_no_replay) take_in_sjp(flags.journal, flags.config != given.config, loaded);
  inputs.change += flags.change;
  if (!flags.against.empty()) load_against(flags, loaded);
  return loaded;
}

Case case_to_explain(const LoadedInputs& loaded) {
  Case run = make_case(loaded.as_recorded ? *loaded.as_recorded : loaded.inputs, {});
  run.is_record = loaded.as_recorded.has_value();
  return run;
}

std::vector<Case> cases_of(const Flags& flags, const LoadedInputs& loaded) {
  std::vector<Case> all = make_cases(loaded.inputs, flags.axes);
  const auto add = [&](const std::string& label, Inputs inputs, const Change& change,
                       const Change& mark) {
    inputs.change += change;
    for (Case& run : make_cases(inputs, flags.axes)) {
      run.label = flags.axes.empty() ? label : label + ", " + run.label;
      run.change.edits.insert(run.change.edits.begin(), mark.edits.begin(), mark.edits.end());
      all.push_back(std::move(run));
    }
  };
  if (flags.axes.empty() && flags.compares()) all.front().label = "today";
  if (loaded.against)
    add(flags.against, *loaded.against, {}, {{EditOf::run, "against", flags.against}});
  for (const std::string& changes : flags.tries) {
    const Change change = parse_change(changes);
    // The first word of a line names it well enough, unless another begins alike.
    const std::string first = split(changes, ' ').front();
    const auto begins_alike = [&](const std::string& other) { return other.starts_with(first); };
    const bool is_clear =
        change.edits.front().is_line() && std::ranges::count_if(flags.tries, begins_alike) == 1;
    add(is_clear ? first : changes, loaded.inputs, change, change);
  }
  return all;
}

Study make_study(const LoadedInputs& loaded, const std::vector<Case>& cases,
                 std::vector<RunResult> runs) {
  const WorkloadSource& workload = cases.front().workload;
  const std::shared_ptr<const Trace> trace =
      workload.recorded ? workload.recorded : replica_of(workload, 0);
  const Cluster& cluster = cases.front().scenario.conf.cluster;
  Study study{.source = loaded.source,
              .synthetic = trace->synthetic,
              .rows = trace->rows,
              .jobs = std::ranges::count_if(
                  trace->jobs,
                  [&](const TraceJob& job) { return trace->period.contains(job.eligible_at); }),
              .nodes = std::ssize(cluster.nodes),
              .capacity = cluster.capacity(),
              .counts_memory = cluster.counts_memory,
              .runs = std::move(runs)};
  for (const auto& [reason, rows] : trace->skipped) study.skipped[reason] = rows.count;

  Warnings warnings;
  if (workload.recorded) warnings.add_rows_of(*trace, cases.front().is_record);
  warnings.add(loaded.warnings);
  warn_of_cases(loaded.inputs, cases, warnings);
  warn_of_runs(study.runs, study.runs.size() == cases.size(), warnings);
  study.warnings = warnings.lines();
  for (const std::string& line : study.warnings) print_warning(line);
  return study;
}

}  // namespace sjp
