// sjpsim without a command: one run, or several side by side.
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/output_file.hpp"
#include "apps/sjpsim/report_maker.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/jobs_csv.hpp"
#include "io/report/study_json.hpp"
#include "model/study/summary_text.hpp"
#include "model/util/error.hpp"

namespace sjp {
namespace {

void print(const Study& study, const Flags& flags) {
  if (flags.format == OutputFormat::json) {
    std::cout << json_text(study_json(study)) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    print_parsable(study, flags.by);
  } else {
    print_figures(study);
    for (const Grouping grouping : flags.by) print_waits_by(study, grouping);
    print_paragraph(study.verdict);
  }
}

}  // namespace

void run_compare(const Flags& flags) {
  const LoadedInputs loaded = load_inputs(flags);
  const std::vector<Case> cases = make_cases(loaded.inputs, flags.axes);
  const std::size_t replicas = flags.seeds.value_or(1);
  const bool writes_jobs = !flags.jobs_out.empty();
  if (writes_jobs && cases.size() * replicas > 1) {
    throw UsageError("--jobs-out is for a single run: one placement, no sweep and no --seeds");
  }
  check_output_path(flags.jobs_out, loaded.files);
  check_output_path(flags.report, loaded.files);
  Batches batches(flags, loaded);
  ReportMaker report(flags, cases.size());

  const auto inspect = [&](const Replay& replay) {
    report.see(replay);
    if (!writes_jobs) return;
    write_file(flags.jobs_out, [&replay](std::ostream& out) {
      write_jobs_csv(out, *replay.scenario.trace, replay.schedule);
    });
  };
  Study study = make_study(
      loaded, cases,
      batches.run(cases, replicas, "Simulating", writes_jobs ? 1 : report.runs_to_see(), inspect));
  study.verdict = verdict(study.runs);
  print(study, flags);
  report.write(study, cases, batches);
}

}  // namespace sjp
