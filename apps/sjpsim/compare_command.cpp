// sjpsim without a command: one run, or several side by side.
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/report_maker.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/jobs_csv.hpp"
#include "io/report/study_json.hpp"
#include "io/text/output_file.hpp"
#include "model/study/summary_text.hpp"
#include "model/util/error.hpp"
#include "sim/lab/why/explain.hpp"

namespace sjp {
namespace {

void print_comparison(Study& study, const Flags& flags, const LoadedInputs& /*loaded*/) {
  study.verdict = verdict(study.runs);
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

void compare(const Flags& flags, void (*print_study)(Study&, const Flags&, const LoadedInputs&)) {
  const LoadedInputs loaded = load_inputs(flags);
  std::vector<Case> cases = cases_of(flags, loaded);
  Batches batches(flags, loaded);
  ReportMaker report(flags, cases.size());
  const bool explains = flags.command == Command::why;
  const bool is_record = explains && loaded.why_of_replay.empty();
  const Replicas replicas =
      is_record ? Replicas{1}
                : Replicas{flags.seeds.value_or(flags.tries.empty() ? 1 : 10), flags.replica};
  const bool writes_jobs = !flags.jobs_out.empty();
  if (writes_jobs && cases.size() * replicas.count > 1) {
    throw UsageError("--jobs-out is for a single run: one placement, no sweep and no --seeds");
  }
  check_output_path(flags.jobs_out, loaded.files);
  check_output_path(flags.report, loaded.files);
  for (Case& run : cases) std::tie(run.explains, run.is_record) = std::pair(explains, is_record);

  const auto inspect = [&](const Replay& replay) {
    report.see(replay);
    if (!writes_jobs) return;
    const std::vector<ByCause> wait_s =
        explains ? explain_jobs(replay.scenario, replay.schedule) : std::vector<ByCause>();
    write_file(flags.jobs_out, [&](std::ostream& out) {
      write_jobs_csv(out, *replay.scenario.trace, replay.schedule, wait_s);
    });
  };
  Study study = make_study(
      loaded, cases,
      batches.run(cases, replicas, "Simulating", writes_jobs ? 1 : report.runs_to_see(), inspect));
  print_study(study, flags, loaded);
  report.write(study, cases, subject_of(study.runs), batches);
}

void run_compare(const Flags& flags) { compare(flags, print_comparison); }

}  // namespace sjp
