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
#include "model/study/why_text.hpp"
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

/// The fit with the unexplained waiting kept, and with it dropped.
struct BothWays {
  Validation kept;
  Validation dropped;
  /// The way that the flags ask for, or imply.
  bool keeps = false;

  [[nodiscard]] const Validation& chosen() const { return keeps ? kept : dropped; }
};

std::vector<Column> comparing_columns(const Names& first) {
  std::vector<Column> columns;
  for (const std::string& heading : first) columns.push_back({"", heading});
  for (const char* heading : {"recorded", "with keep", "deviation", "with drop", "deviation"})
    columns.push_back({"", heading});
  return columns;
}

std::vector<Cell> comparison(std::vector<Cell> cells, const ValidationRow& kept,
                             const ValidationRow& dropped, const MetricInfo& info) {
  const bool has_margin = info.metric == &Metrics::mean_wait_s;
  cells.push_back(figure_cell({kept.recorded.*info.metric}, info.unit));
  for (const ValidationRow* row : {&kept, &dropped}) {
    cells.push_back(figure_cell(
        {row->simulated.*info.metric, has_margin ? row->margin_s : std::nullopt}, info.unit));
    cells.push_back(deviation_cell(*row, info.metric));
  }
  return cells;
}

void print_overall(const BothWays& fits) {
  const ValidationRow& all = fits.kept.overall;
  TextTable table(
      comparing_columns({figure_text(all.recorded.jobs, Unit::count) + " jobs with a start"}));
  for (const MetricInfo& info : compared)
    table.add_row(comparison({info.label}, all, fits.dropped.overall, info));
  table.print_aligned(std::cout << '\n');
}

/// The days and partitions that have most of the error.
void print_worst(const BothWays& fits) {
  constexpr std::size_t most_rows = 3;
  TextTable table(comparing_columns({"mean wait, where furthest off", "jobs"}));
  for (const auto list : {&Validation::days, &Validation::partitions}) {
    std::vector<ValidationRow> rows = fits.chosen().*list;
    if (rows.size() < 2) continue;
    std::ranges::stable_sort(rows, std::greater{}, [](const ValidationRow& row) {
      return row.recorded.jobs * std::abs(row.simulated.mean_wait_s - row.recorded.mean_wait_s);
    });
    rows.resize(std::min(rows.size(), most_rows));
    for (const ValidationRow& row : rows) {
      const auto in = [&](const Validation& way) {
        const auto found = std::ranges::find(way.*list, row.name, &ValidationRow::name);
        return found != (way.*list).end() ? *found : ValidationRow{.recorded = row.recorded};
      };
      const std::string name = (list == &Validation::days ? "" : "partition ") + row.name;
      table.add_row(comparison({name, figure_cell({row.recorded.jobs}, Unit::count)}, in(fits.kept),
                               in(fits.dropped), compared.front()));
    }
  }
  if (!table.empty()) table.print_aligned(std::cout << '\n');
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

void print(const Study& study, const BothWays& fits, OutputFormat format) {
  const double given = fits.kept.run.given_wait_share.value_or(0);
  if (format == OutputFormat::json) {
    Json json = study_json(study);
    json["share_close"] = fits.chosen().share_close;
    json["validation"] = rows_json(fits.chosen());
    json["unexplained"] = fits.keeps ? "keep" : "drop";
    json["keep"] = rows_json(fits.kept).front();
    json["keep"]["given_wait_share"] = given;
    json["drop"] = rows_json(fits.dropped).front();
    std::cout << json_text(std::move(json)) << '\n';
  } else if (format == OutputFormat::parsable2) {
    Json rows = rows_json(fits.chosen());
    for (Json& row : rows) row["given_wait_share"] = fits.keeps ? given : 0;
    print_parsable(rows);
  } else {
    std::cout << printable(study.headline()) << '\n';
    print_overall(fits);
    print_worst(fits);
    print_unschedulable(study);
    Names sentences = study.verdict;
    sentences.push_back(fmt::format(
        "With keep, the replay is given the {} of the recorded wait that nothing explains; drop is "
        "the model alone. The verdict is of {}.",
        share_text(given), fits.keeps ? "keep" : "drop"));
    print_paragraph(sentences);
  }
}

Validation validate_with_progress(Case run, bool keeps, const Flags& flags) {
  run.scenario.keeps_unexplained = keeps;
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
  BothWays fits = {.kept = validate_with_progress(run, true, flags),
                   .keeps = run.scenario.keeps_unexplained};
  const bool is_given_any = !run.workload.recorded->unexplained_s.empty();
  fits.dropped = is_given_any ? validate_with_progress(run, false, flags) : fits.kept;
  Study study = make_study(loaded, {run}, {fits.chosen().run});
  study.verdict = fits.chosen().verdict;
  print(study, fits, flags.format);
}

}  // namespace sjp
