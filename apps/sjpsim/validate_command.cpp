// sjpsim validate
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/inputs.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/study_json.hpp"
#include "io/terminal/progress.hpp"
#include "model/study/summary_text.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/experiments/validate.hpp"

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
  table.print_aligned(std::cout << '\n');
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
  table.print_aligned(std::cout << '\n');
}

/// For scripts: every row, with every figure.
Json rows_json(const Validation& validation) {
  Json rows;
  const auto add = [&rows](const char* by, const ValidationRow& row) {
    Json json = {{"by", by}, {"name", row.name}, {"jobs", row.recorded.jobs}};
    for (const MetricInfo& info : compared) {
      json[fmt::format("recorded_{}", info.name)] = row.recorded.*info.metric;
      json[fmt::format("simulated_{}", info.name)] = row.simulated.*info.metric;
      json[fmt::format("{}_deviation", info.name.substr(0, info.name.rfind('_')))] =
          number_or_null(row.deviation(info.metric));
    }
    rows.push_back(std::move(json));
  };
  add("all", validation.overall);
  for (const ValidationRow& row : validation.days) add("day", row);
  for (const ValidationRow& row : validation.partitions) add("partition", row);
  return rows;
}

void print_parsable(const Json& rows) {
  std::vector<Column> columns;
  for (const auto& field : rows.front().items()) columns.push_back({field.key()});
  TextTable table(columns);
  for (const Json& row : rows) {
    std::vector<Cell> cells;
    for (const Json& value : row) {
      cells.push_back(value.is_number() ? Cell(value.get<double>())
                                        : Cell(value.is_null() ? "" : value.get<std::string>()));
    }
    table.add_row(cells);
  }
  table.print_parsable(std::cout);
}

void print(const Study& study, const Validation& validation, OutputFormat format) {
  if (format == OutputFormat::json) {
    Json json = study_json(study);
    json["share_close"] = validation.share_close;
    json["validation"] = rows_json(validation);
    std::cout << json_text(std::move(json)) << '\n';
  } else if (format == OutputFormat::parsable2) {
    print_parsable(rows_json(validation));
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
  if (flags.compares()) {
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
  Study study = make_study(loaded, {run}, {validation.run});
  study.verdict = validation.verdict;
  print(study, validation, flags.format);
}

}  // namespace sjp
