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
#include "model/util/shell.hpp"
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
std::vector<const AdviceItem*> items_to_show(const std::vector<AdviceItem>& all) {
  std::vector<const AdviceItem*> shown;
  const auto kind_of = [](const AdviceItem* one) { return one->kind; };
  for (const bool is_first_round : {true, false}) {
    for (const AdviceItem& one : all) {
      const bool is_wanted = is_first_round ? std::ranges::count(shown, one.kind, kind_of) == 0
                                            : one.holds() && std::ranges::count(shown, &one) == 0;
      if (is_wanted && shown.size() < most_items_shown) shown.push_back(&one);
    }
  }
  std::ranges::sort(shown);
  return shown;
}

void print_item(const AdviceItem& item, std::size_t number, const Advice& advice) {
  print_wrapped(fmt::format("{}. {}: {}", number, item.title, gain_text(item)), "   ");
  if (!item.holds()) return;
  if (advice.advised && advice.advised->flags == item.flags) return;
  print_wrapped("   " + side_effects_text(item), "   ");
  if (item.kind == AdviceKind::users) {
    print_wrapped("   " + item.steps.front(), "   ");
  } else if (item.kind == AdviceKind::sjp && !item.is_advised) {
    std::cout << "   --json and --report have its steps.\n";
  } else if (!item.is_advised) {
    print_steps(item.steps, "     ");
  }
}

void print_advice(const Study& study, const Advice& advice) {
  std::cout << printable(study.headline()) << '\n';
  Names opening = why_sentences(study.runs.front());
  opening.insert(opening.begin(), advice.fit);
  print_paragraph(opening);
  Names verdict = advice.verdict;
  if (advice.advised) verdict.push_back(side_effects_text(*advice.advised));
  print_paragraph(verdict);
  if (advice.advised) print_steps(advice.advised->steps, "    ");
  if (!advice.items.empty())
    std::cout << "\nEach change alone, with its effect on the mean wait and a 95% interval:\n";
  std::size_t number = 0;
  for (const AdviceItem* item : items_to_show(advice.items)) print_item(*item, ++number, advice);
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
                   {"flags"}});
  for (const AdviceItem& item : advice.items) {
    const Json change = item_json(item).at("mean_wait_s");
    table.add_row({to_string(item.kind), item.title, item.holds(), item.mean_wait.share,
                   change.at("low").get<double>(), change.at("high").get<double>(),
                   item.work_weighted_wait.share, shell_line(item.flags)});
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
  const AdviceWithRuns result =
      advise(loaded.inputs, flags.seeds.value_or(6), fit_of(today, flags), batches.runner());
  const Advice& advice = result.advice;
  Study study = make_study(loaded, {today}, {result.runs.front()});
  study.runs = result.runs;
  study.verdict = advice.verdict;

  if (flags.format == OutputFormat::json) {
    Json json = study_json(study);
    json["why"] = why_json(study.runs.front());
    json.update(advice_json(advice));
    std::cout << json_text(std::move(json)) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    print_advice_parsable(advice);
  } else {
    print_advice(study, advice);
    for (const Grouping grouping : flags.by) print_waits_by(study, grouping);
  }
  if (flags.report.empty()) return;
  ReportMaker report(flags, result.cases.size());
  std::ignore = batches.run(result.cases, {1}, "Drawing", report.runs_to_see(),
                            [&](const Replay& seen) { report.see(seen); });
  report.write(study, result.cases, study.runs.size() - 1, batches, advice);
}

}  // namespace sjp
