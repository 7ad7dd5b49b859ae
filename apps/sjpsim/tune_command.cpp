// sjpsim tune
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/report_maker.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/study_json.hpp"
#include "io/text/output_file.hpp"
#include "model/study/summary_text.hpp"
#include "model/util/format.hpp"
#include "model/util/shell.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/steps/steps.hpp"

namespace sjp {
namespace {

void print_text(const Study& study, const Tuning& tuning, const Inputs& inputs,
                const Flags& flags) {
  print_figures(study);
  for (const Grouping grouping : flags.by) print_waits_by(study, grouping);
  const RunResult& advised = study.runs[tuning.advised];
  const Change& change = tuning.finalists[tuning.advised].change;
  if (tuning.advised > 0) print_winners_and_losers(advised, study.runs.front());

  std::cout << "\nOf " << counted(static_cast<std::int64_t>(tuning.candidates), "candidate")
            << " tried on the earlier jobs, the best was: "
            << shell_line(study.runs.back().settings) << '\n';
  if (advised.placement == "sjp" && tuning.advised > 0) {
    const std::string toml = sjp_toml_lines(change);
    std::cout << "\n# sjp.toml\n" << (toml.empty() ? "# No change.\n" : toml);
  }
  const std::string conf = slurm_conf_lines(inputs, change);
  if (!conf.empty()) std::cout << "\n# slurm.conf\n" << conf;
  print_paragraph(study.verdict);
}

void print_json(const Study& study, const Tuning& tuning, const Inputs& inputs) {
  const RunResult& advised = study.runs[tuning.advised];
  const Change& change = tuning.finalists[tuning.advised].change;
  Json json = study_json(study);
  json["tuning"] = {{"candidates", tuning.candidates},
                    {"settings", tuning.settings.texts()},
                    {"advised", advised.label},
                    {"sjp_toml", sjp_toml_lines(change)},
                    {"slurm_conf", slurm_conf_lines(inputs, change)},
                    {"changes", group_changes_json(advised, study.runs.front())}};
  std::cout << json_text(std::move(json)) << '\n';
}

}  // namespace

void run_tune(const Flags& flags) {
  require_one_set_up(flags, "tune");
  TuneOptions options = flags.tune;
  options.judge_replicas = flags.seeds.value_or(options.judge_replicas);
  const LoadedInputs loaded = load_inputs(flags);
  check_output_path(flags.report, loaded.files);
  Batches batches(flags, loaded);
  const std::vector<Case> start = {
      make_case(loaded.inputs, {}),
      make_case(loaded.inputs, {Edit::placement(PlacementKind::packer)})};

  Tuning tuning = search(loaded.inputs, options, batches.runner());
  ReportMaker report(flags, tuning.finalists.size());
  Study study =
      make_study(loaded, start,
                 batches.run(tuning.finalists, {options.judge_replicas}, "Judging",
                             report.runs_to_see(), [&](const Replay& seen) { report.see(seen); }));
  judge(study.runs, options, tuning);
  study.verdict = tuning.verdict;
  study.jobs_replayed = std::ssize(replica_of(tuning.finalists.front().workload, 0)->jobs);

  if (flags.format == OutputFormat::json) {
    print_json(study, tuning, loaded.inputs);
  } else if (flags.format == OutputFormat::parsable2) {
    print_parsable(study, flags.by);
  } else {
    print_text(study, tuning, loaded.inputs, flags);
  }
  report.write(study, tuning.finalists, subject_of(study.runs), batches);
}

}  // namespace sjp
