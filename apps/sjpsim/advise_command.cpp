// sjpsim advise
#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/output_file.hpp"
#include "apps/sjpsim/report_maker.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/advice_json.hpp"
#include "model/study/summary_text.hpp"
#include "model/study/why_text.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/advise.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_items_shown = 5;

std::optional<Validation> fit_of(const Case& today, const Flags& flags) {
  const WorkloadSource& jobs = today.workload;
  const auto has_start = [&](const TraceJob& job) {
    return job.recorded_start_at != never && jobs.period.contains(job.eligible_at);
  };
  if (!jobs.recorded || jobs.time_scale != 1 ||
      std::ranges::none_of(jobs.recorded->jobs, has_start))
    return std::nullopt;
  return validate(today, {.replicas = 2, .threads = flags.threads, .metrics = flags.metrics});
}

void print_steps(const Names& steps, const std::string& indent) {
  for (const std::string& step : steps) std::cout << indent << printable(step) << '\n';
}

/// The first of each kind always, so that one sees what a user's care or a node would buy.
std::vector<const Advice*> items_to_show(const std::vector<Advice>& all) {
  std::vector<const Advice*> shown;
  const auto kind_of = [](const Advice* one) { return one->proposal.kind; };
  for (const bool is_first_round : {true, false}) {
    for (const Advice& one : all) {
      const bool is_wanted = is_first_round
                                 ? std::ranges::count(shown, one.proposal.kind, kind_of) == 0
                                 : one.holds() && std::ranges::count(shown, &one) == 0;
      if (is_wanted && shown.size() < most_items_shown) shown.push_back(&one);
    }
  }
  std::ranges::sort(shown);
  return shown;
}

void print_item(const Advice& advice, std::size_t number, const Counsel& counsel) {
  const Proposal& proposal = advice.proposal;
  print_wrapped(fmt::format("{}. {}: {}", number, proposal.title, gain_text(advice)), "   ");
  if (!advice.holds()) return;
  const auto is_advised = [&](const std::string& one) {
    return counsel.advised && contains(counsel.advised->proposal.assignments, one);
  };
  if (counsel.advised && counsel.advised->proposal.assignments == proposal.assignments) return;
  print_wrapped("   " + side_effects_text(advice), "   ");
  if (proposal.kind == AdviceKind::users) {
    print_wrapped("   " + proposal.steps.front(), "   ");
  } else if (proposal.kind == AdviceKind::sjp &&
             !std::ranges::all_of(proposal.assignments, is_advised)) {
    std::cout << "   --json and --report have its steps.\n";
  } else if (!std::ranges::all_of(proposal.assignments, is_advised)) {
    print_steps(proposal.steps, "     ");
  }
}

void print_counsel(const Study& study, const Counsel& counsel) {
  std::cout << printable(study.headline()) << '\n';
  Names opening = why_sentences(study.runs.front());
  opening.insert(opening.begin(), counsel.fit);
  print_paragraph(opening);
  Names verdict = counsel.verdict;
  if (counsel.advised) verdict.push_back(side_effects_text(*counsel.advised));
  print_paragraph(verdict);
  if (counsel.advised) print_steps(counsel.advised->proposal.steps, "    ");
  if (!counsel.advice.empty())
    std::cout << "\nEach change alone, with its effect on the mean wait and a 95% interval:\n";
  std::size_t number = 0;
  for (const Advice* advice : items_to_show(counsel.advice)) print_item(*advice, ++number, counsel);
  if (!counsel.costs.empty()) print_paragraph(counsel.costs);
}

void print_advice_parsable(const Counsel& counsel) {
  TextTable table({{"kind"},
                   {"title"},
                   {"holds"},
                   {"mean_wait_change"},
                   {"mean_wait_low"},
                   {"mean_wait_high"},
                   {"work_weighted_wait_change"},
                   {"flags"}});
  for (const Advice& advice : counsel.advice) {
    const Json change = advice_json(advice).at("mean_wait_s");
    table.add_row({to_string(advice.proposal.kind), advice.proposal.title, advice.holds(),
                   advice.mean_wait.share, change.at("low").get<double>(),
                   change.at("high").get<double>(), advice.work_weighted_wait.share,
                   shell_line(advice.proposal.flags)});
  }
  table.print_parsable(std::cout);
}

}  // namespace

void run_advise(const Flags& flags) {
  require_one_set_up(flags, "advise");
  const LoadedInputs loaded = load_inputs(flags);
  check_output_path(flags.report, loaded.files);
  Batches batches(flags, loaded);
  const Case today = make_case(loaded.inputs, {});
  const Advising advising =
      advise(loaded.inputs, flags.seeds.value_or(6), fit_of(today, flags), batches.runner());
  const Counsel& counsel = advising.counsel;
  Study study = make_study(loaded, {today}, {advising.runs.front()});
  study.runs = advising.runs;
  study.verdict = counsel.verdict;

  if (flags.format == OutputFormat::json) {
    Json json = study_json(study);
    json["why"] = why_json(study.runs.front().why());
    json.update(counsel_json(counsel));
    std::cout << json_text(std::move(json)) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    print_advice_parsable(counsel);
  } else {
    print_counsel(study, counsel);
    for (const Grouping grouping : flags.by) print_waits_by(study, grouping);
  }
  if (flags.report.empty()) return;
  ReportMaker report(flags, advising.cases.size());
  std::ignore = batches.run(advising.cases, {1}, "Drawing", report.runs_to_see(),
                            [&](const Replay& seen) { report.see(seen); });
  report.write(study, advising.cases, batches, counsel);
}

}  // namespace sjp
