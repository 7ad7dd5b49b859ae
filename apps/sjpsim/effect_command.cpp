// sjpsim effect
#include <unistd.h>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/batches.hpp"
#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/advice_json.hpp"
#include "io/traces/capture.hpp"
#include "model/study/advice_text.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/grounds.hpp"
#include "sim/lab/advice/screening.hpp"

namespace sjp {
namespace {

/// The inputs, with the machine and the limits that this cluster has now.
LoadedInputs load_with_live_policy(Flags flags) {
  namespace fs = std::filesystem;
  std::string folder = fs::temp_directory_path() / "sjpsim-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw Error("cannot make the folder " + folder);
  const auto remove = [](const std::string* path) {
    std::error_code ignored;
    fs::remove_all(*path, ignored);
  };
  const std::unique_ptr<const std::string, decltype(remove)> removal(&folder, remove);

  const Time now = std::time(nullptr);
  const Captured captured = capture_site({.folder = folder,
                                          .period = {now - day_s, now},
                                          .sjp_settings = running_settings(),
                                          .policy_only = true});
  flags.site = folder;
  LoadedInputs loaded = load_inputs(flags);
  if (!captured.gaps.empty())
    loaded.warnings.add(Warnings::grave, partial_capture_text(captured.gaps));
  return loaded;
}

void print_effect_parsable(const Effect& effect) {
  TextTable table({{"saved_hours"}, {"mean_wait_change"}, {"with_s"}, {"without_s"}, {"delayed"}});
  table.add_row({effect.saved_hours, effect.change.share, effect.wait.after_s, effect.wait.before_s,
                 std::ssize(effect.delayed)});
  table.print_parsable(std::cout);
}

}  // namespace

void run_effect(const Flags& flags) {
  require_one_set_up(flags, "effect");
  const bool asks_slurm = !flags.journal.empty() && (flags.site + flags.slurm_conf).empty();
  const LoadedInputs loaded = asks_slurm ? load_with_live_policy(flags) : load_inputs(flags);
  const PlacementKind rule = make_case(loaded.inputs, {}).scenario.placement;
  const PlacementKind own_rule = rule == PlacementKind::packer ? PlacementKind::recorded : rule;
  std::vector<Case> cases = {
      make_case(loaded.inputs, {Edit::placement(own_rule)}),
      make_case(loaded.inputs, {Edit::placement(PlacementKind::packer),
                                {EditOf::run, "fallback", std::string(to_string(own_rule))}})};
  cases[0].label = "without sjp";
  cases[1].label = "with sjp";

  const Case& without = cases.front();
  const Effort effort =
      effort_for(*replica_of(without.workload, 0), without.scenario.conf.cluster, flags.seeds);
  Study study =
      make_study(loaded, cases, Batches(flags, loaded).run(cases, effort.judging, "Replaying"));
  const bool in_force = without.scenario.settings.general.mode == Mode::enforce;
  const Effect effect = effect_of(study.runs[1], study.runs[0],
                                  fit_of(without.workload, study.runs[in_force ? 1 : 0]));
  study.verdict = effect_sentences(effect, in_force);
  study.verdict.push_back(fit_text(effect.fit, study.synthetic));

  if (flags.format == OutputFormat::json) {
    Json json = study_json(study);
    json["effect"] = effect_json(effect, in_force);
    std::cout << json_text(std::move(json)) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    print_effect_parsable(effect);
  } else {
    std::cout << printable(study.headline()) << '\n';
    for (const Grouping grouping : flags.by) print_waits_by(study, grouping);
    print_paragraph(study.verdict);
  }
}

}  // namespace sjp
