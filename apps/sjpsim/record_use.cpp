#include "apps/sjpsim/record_use.hpp"

#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "sim/engine/priority/accounts.hpp"
#include "sim/lab/change/record_evidence.hpp"
#include "sim/lab/why/unexplained.hpp"

namespace sjp {
namespace {

bool is_of_machine(const Edit& edit) {
  return edit.of == EditOf::run && contains({"nodes", "cpus", "gpus", "mem"}, edit.key);
}

bool is_of_pace(const Edit& edit) {
  return edit.key == "time-scale" && parse_number<double>(edit.value_text()) != 1.0;
}

std::string reason_to_replay(const Flags& flags, bool has_starts) {
  if (!has_starts) return "the trace has no start times";
  if (flags.replays) return "--replay asks for that";
  if (flags.compares()) return "runs are compared";
  for (const Edit& edit : flags.change.edits) {
    if (edit != Edit::placement(PlacementKind::recorded))
      return join(Change{edit}.flags(), " ") + " changes the run";
  }
  return flags.replica > 0 ? "--replica changes the run" : "";
}

/// It is one answer for all runs, so that they can be compared.
bool runs_on_its_own_site(const Flags& flags) {
  Change all = flags.change;
  for (const Axis& axis : flags.axes) all.edits.insert(all.edits.end(), axis.begin(), axis.end());
  for (const std::string& changes : flags.tries) all += parse_change(changes);
  return flags.swf.empty() && !flags.slurm_conf.empty() &&
         std::ranges::none_of(all.edits, is_of_machine) &&
         std::ranges::none_of(all.edits, is_of_pace);
}

/// To `validate`, the flags describe the site. To any other command they change it, unless there is
/// no slurm.conf to give the machine.
Scenario site_as_it_was(const Flags& flags, const Inputs& inputs) {
  Change described = flags.change;
  std::erase_if(described.edits, [&](const Edit& edit) {
    return flags.command != Command::validate && !(flags.slurm_conf.empty() && is_of_machine(edit));
  });
  Case site = make_case(inputs, described);
  site.scenario.placement = PlacementKind::recorded;
  site.scenario.trace = site.workload.recorded;
  return std::move(site.scenario);
}

}  // namespace

void require_plain_record(const Flags& flags, const std::string& command) {
  if (flags.compares() || !(flags.jobs_out + flags.report + flags.on_slurm).empty() ||
      !flags.by.empty() || flags.seeds)
    throw UsageError(command +
                     " goes by the record: it compares no runs, and takes none of --seeds, "
                     "--jobs-out, --report, --by and --on-slurm");
}

Scenario recorded_site(const LoadedInputs& loaded, const std::string& command) {
  Case site = make_case(loaded.inputs, {});
  if (!site.workload.recorded || !site.workload.recorded->has_starts())
    throw UsageError(command +
                     " needs a trace with start times: --site, --sacct, --swf or --journal");
  if (site.workload.time_scale != 1)
    throw UsageError("recorded waits say nothing of a trace under --time-scale");
  site.scenario.placement = PlacementKind::recorded;
  site.scenario.trace = site.workload.recorded;
  return std::move(site.scenario);
}

void weigh_record(const Flags& flags, LoadedInputs& loaded) {
  Inputs& inputs = loaded.inputs;
  const bool has_starts = inputs.workload.recorded && inputs.workload.recorded->has_starts();
  if (flags.keeps_unexplained == true && !has_starts)
    throw UsageError("--unexplained keep needs a trace with start times");
  if (has_starts && engine::has_budgets(inputs.accounting)) {
    for (const std::string& name :
         lift_overrun_budgets(site_as_it_was(flags, inputs), inputs.accounting)) {
      loaded.warnings.add(
          Warnings::grave,
          name + " is left out: jobs started after it was spent, so it was reset or changed");
    }
  }
  loaded.why_of_replay = reason_to_replay(flags, has_starts);
  if (!has_starts || (flags.command == Command::why && loaded.why_of_replay.empty())) return;
  if (flags.command == Command::job || flags.tests_forecast) return;
  inputs.keeps_unexplained = flags.keeps_unexplained.value_or(runs_on_its_own_site(flags));
  if (!inputs.keeps_unexplained && flags.command != Command::validate) return;
  inputs.workload.recorded = std::make_shared<const Trace>(
      with_unexplained(*inputs.workload.recorded, site_as_it_was(flags, inputs)));
}

}  // namespace sjp
