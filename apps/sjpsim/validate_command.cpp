// sjpsim validate
#include <algorithm>
#include <iostream>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/inputs.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/study_json.hpp"
#include "io/terminal/progress.hpp"
#include "model/study/summary_text.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "sim/experiments/validate.hpp"

namespace sjp {
namespace {

constexpr std::array compared = {info_of(&Metrics::mean_wait_s), info_of(&Metrics::median_wait_s),
                                 info_of(&Metrics::p95_wait_s), info_of(&Metrics::max_wait_s),
                                 info_of(&Metrics::makespan_s)};

Cell deviation_cell(const ValidationRow& row, Metric metric) {
  const std::optional<double> deviation = row.deviation(metric);
  if (!deviation) return {};
  // One second against two would alarm for nothing.
  if (std::max(row.recorded.*metric, row.simulated.*metric) < minute_s)
    return Cell(*deviation).shown_as("-");
  return Cell(*deviation)
      .shown_as((*deviation > 0 ? "+" : "") + figure_text(*deviation, Unit::share));
}

void add_comparison(const ValidationRow& row, const MetricInfo& info, std::vector<Cell>& cells) {
  const bool has_margin = info.metric == &Metrics::mean_wait_s;
  cells.push_back(figure_cell({row.recorded.*info.metric}, info.unit));
  cells.push_back(figure_cell(
      {row.simulated.*info.metric, has_margin ? row.margin_s : std::nullopt}, info.unit));
  cells.push_back(deviation_cell(row, info.metric));
}

void print_overall(const ValidationRow& all) {
  TextTable table({{"", figure_text(all.recorded.jobs, Unit::count) + " jobs with a start"},
                   {"", "recorded"},
                   {"", "simulated"},
                   {"", "deviation"}});
  for (const MetricInfo& info : compared) {
    std::vector<Cell> cells = {info.label};
    add_comparison(all, info, cells);
    table.add_row(cells);
  }
  table.print(std::cout << '\n');
}

void print_mean_waits(const std::string& by, const std::vector<ValidationRow>& rows) {
  TextTable table({{"", "mean wait by " + by},
                   {"", "jobs"},
                   {"", "recorded"},
                   {"", "simulated"},
                   {"", "deviation"}});
  for (const ValidationRow& row : rows) {
    std::vector<Cell> cells = {row.name, figure_cell({row.recorded.jobs}, Unit::count)};
    add_comparison(row, compared.front(), cells);
    table.add_row(cells);
  }
  table.print(std::cout << '\n');
}

/// For scripts: every row, with every figure.
TextTable full_table(const Validation& validation) {
  std::vector<Column> columns = {{"by"}, {"name"}, {"jobs"}};
  for (const MetricInfo& info : compared) {
    for (const char* side : {"recorded_", "simulated_"})
      columns.push_back({side + std::string(info.name)});
    columns.push_back({std::string(info.name.substr(0, info.name.rfind('_'))) + "_deviation"});
  }
  TextTable table(columns);
  const auto add = [&table](const char* by, const ValidationRow& row) {
    std::vector<Cell> cells = {by, row.name, row.recorded.jobs};
    for (const MetricInfo& info : compared) add_comparison(row, info, cells);
    table.add_row(cells);
  };
  add("all", validation.overall);
  for (const ValidationRow& row : validation.days) add("day", row);
  for (const ValidationRow& row : validation.partitions) add("partition", row);
  return table;
}

void print(const Study& study, const Validation& validation, OutputFormat format) {
  if (format == OutputFormat::json) {
    JsonWriter json;
    write_study(json.begin_object(), study);
    full_table(validation)
        .write(json.field("share_close", validation.share_close).key("validation"));
    std::cout << json.end().text() << '\n';
  } else if (format == OutputFormat::parsable2) {
    full_table(validation).print(std::cout, format);
  } else {
    std::cout << printable(study.headline()) << '\n';
    print_overall(validation.overall);
    print_mean_waits("day", validation.days);
    print_mean_waits("partition", validation.partitions);
    print_unschedulable(study);
    print_paragraph(study.verdict);
  }
}

Validation validate_with_progress(const Case& run, const Flags& flags) {
  ProgressBar bar("Simulating");
  return validate(run, {.replicas = flags.seeds.value_or(1),
                        .threads = flags.threads,
                        .metrics = flags.metrics,
                        .progress = [&bar](auto done, auto total) { bar.update(done, total); }});
}

}  // namespace

void run_validate(const Flags& flags) {
  if (!flags.axes.empty()) {
    throw UsageError("validate replays one set-up: one placement, and no sweep");
  }
  if (!(flags.jobs_out + flags.report + flags.on_slurm).empty() || !flags.by.empty()) {
    throw UsageError("validate takes none of --jobs-out, --report, --by and --on-slurm");
  }
  const LoadedInputs loaded = load_inputs(flags);
  const Case run = make_case(loaded.inputs, {});
  if (!run.workload.recorded) {
    throw UsageError("validate needs a trace: --site, --sacct, --swf or --journal");
  }
  if (run.workload.time_scale != 1) {
    throw UsageError("recorded waits say nothing of a trace under --time-scale");
  }
  const Validation validation = validate_with_progress(run, flags);
  Study study = begin_study(loaded, {run});
  add_runs(study, {validation.run});
  study.verdict = validation.verdict;
  print(study, validation, flags.format);
}

}  // namespace sjp
