// sjpsim advise
#include <fmt/core.h>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/report_maker.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/advice_json.hpp"
#include "io/text/output_file.hpp"
#include "model/study/advice_text.hpp"
#include "model/study/why_text.hpp"
#include "model/util/shell.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/advise.hpp"

namespace sjp {
namespace {

void print_groups(const std::vector<StepGroup>& groups) {
  for (const StepGroup& group : groups) {
    print_wrapped("  " + group.heading, "  ");
    for (const std::string& line : group.lines) {
      if (group.place == StepGroup::Place::mail) {
        print_wrapped("      " + line, "      ");
      } else {
        std::cout << "      " << printable(line) << '\n';
      }
    }
  }
}

void print_steps(const Steps& steps) {
  std::cout << "\nThe steps:\n";
  print_groups(steps.forth);
  if (steps.back.empty()) return;
  std::cout << "\nThe way back:\n";
  print_groups(steps.back);
}

void print_items(const Advice& advice, bool with_steps) {
  if (advice.items.empty()) return;
  std::cout << "\nEach change alone:\n";
  std::size_t number = 0;
  bool has_more_steps = false;
  for (const AdviceItem& item : advice.items) {
    const bool has_own_steps =
        item.holds() && !(advice.advised && advice.advised->name == item.name);
    const bool is_whole = has_own_steps && with_steps;
    const std::string more = is_whole ? side_effects_text(item) : uncapped_text(item);
    print_wrapped(fmt::format("{}. {}. {}{}", ++number, item.title, gain_text(item, advice.fit),
                              more.empty() ? "" : " " + more),
                  "   ");
    has_more_steps |= has_own_steps && !with_steps;
    if (!is_whole) continue;
    print_steps(item.steps);
    std::cout << '\n';
  }
  if (has_more_steps)
    std::cout << "--steps, --json and --report give the steps of each that holds.\n";
}

void print_answers(const Advice& advice) {
  if (!advice.answers.empty()) std::cout << "\nThe main causes:\n";
  for (const CauseAnswer& answer : advice.answers) {
    print_wrapped(fmt::format("  {} ({}). {}", info_of(answer.cause).label,
                              share_text(answer.share), answer.text),
                  "    ");
  }
}

void print_advice(const Study& study, const Advice& advice, bool with_steps) {
  std::cout << printable(study.headline()) << '\n';
  Names opening = why_sentences(advice.explained);
  opening.push_back(fit_text(advice.fit, advice.is_synthetic));
  print_paragraph(opening);

  Names verdict = advice.verdict;
  if (advice.advised) verdict.push_back(side_effects_text(*advice.advised));
  print_paragraph(verdict);
  if (advice.advised) print_steps(advice.advised->steps);
  print_items(advice, with_steps);
  print_answers(advice);
  if (!advice.costs.empty()) print_paragraph(advice.costs);
}

void print_advice_parsable(const Advice& advice) {
  TextTable table({{"kind"},
                   {"title"},
                   {"holds"},
                   {"mean_wait_change"},
                   {"mean_wait_low"},
                   {"mean_wait_high"},
                   {"work_weighted_wait_change"},
                   {"flags"},
                   {"name"},
                   {"saved_hours"},
                   {"user_mean_wait_change"}});
  for (const AdviceItem& item : advice.items) {
    table.add_row({to_string(item.kind), item.title, item.holds(), item.change, item.later.low,
                   item.later.high, item.work_weighted_wait.share, shell_line(item.flags),
                   item.name, item.saved_hours, item.user_mean_wait.share});
  }
  table.print_parsable(std::cout);
}

}  // namespace

void run_advise(const Flags& flags) {
  require_one_set_up(flags, "advise");
  const LoadedInputs loaded = load_inputs(flags);
  check_output_path(flags.report, loaded.files);
  Batches batches(flags, loaded);
  const AdviceWithRuns result =
      advise(loaded.inputs, case_to_explain(loaded), flags.seeds, batches.runner());
  const Advice& advice = result.advice;

  Study study = make_study(loaded, {result.cases.front()}, {result.runs.front()});
  study.runs = result.runs;
  study.verdict = advice.verdict;
  if (flags.format == OutputFormat::json) {
    Json json = study_json(study);
    json["why"] = why_json(advice.explained);
    json.update(advice_json(advice));
    std::cout << json_text(std::move(json)) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    print_advice_parsable(advice);
  } else {
    print_advice(study, advice, flags.all_steps);
    for (const Grouping grouping : flags.by) print_waits_by(study, grouping);
  }

  if (flags.report.empty()) return;
  ReportMaker report(flags, result.cases.size());
  std::ignore = batches.run(result.cases, {1}, "Drawing", report.runs_to_see(),
                            [&](const Replay& seen) { report.see(seen); });
  report.write(study, result.cases, study.runs.size() - 1, batches, advice);
}

}  // namespace sjp
