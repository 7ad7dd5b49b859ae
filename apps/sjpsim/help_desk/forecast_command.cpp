// sjpsim validate --forecast
#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "apps/sjpsim/commands.hpp"
#include "apps/sjpsim/record_use.hpp"
#include "apps/sjpsim/tables.hpp"
#include "io/report/study_json.hpp"
#include "io/terminal/program.hpp"
#include "io/terminal/progress.hpp"
#include "model/study/why_text.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/forecast/backtest.hpp"

namespace sjp {
namespace {

struct Figure {
  const char* key;
  const char* heading;
  double ForecastScore::* value;
  bool is_share = false;
};

constexpr auto score_figures = std::to_array<Figure>({
    {"median_error_s", "median error", &ForecastScore::median_error_s},
    {"by_limits_median_error_s", "by time limits", &ForecastScore::by_limits_median_error_s},
    {"range_covers", "within the range", &ForecastScore::range_covers, true},
    {"started_before_range", "before it", &ForecastScore::started_before, true},
    {"median_range_s", "median range", &ForecastScore::median_range_s},
});

std::optional<double> figure_of(const ForecastScore& score, const Figure& figure) {
  return score.jobs > 0 && std::isfinite(score.*figure.value) ? std::optional(score.*figure.value)
                                                              : std::nullopt;
}

Json score_json(const ForecastScore& score) {
  Json json = {{"jobs", score.jobs}};
  for (const Figure& figure : score_figures)
    json[figure.key] = number_or_null(figure_of(score, figure));
  return json;
}

TextTable scores_table(const ForecastTest& test) {
  std::vector<Column> columns = {{"asked", "asked"}, {"jobs", "jobs"}};
  for (const Figure& figure : score_figures) columns.push_back({figure.key, figure.heading});
  TextTable table(columns);
  for (const auto& [asked, score] :
       {std::pair("at submission", test.at_submission), std::pair("later", test.later)}) {
    std::vector<Cell> cells = {asked, Cell(score.jobs).shown_as(grouped(score.jobs))};
    for (const Figure& figure : score_figures) {
      const std::optional<double> value = figure_of(score, figure);
      cells.push_back(!value ? Cell()
                             : Cell(*value).shown_as(figure.is_share ? share_text(*value)
                                                                     : duration_text(*value)));
    }
    table.add_row(cells);
  }
  return table;
}

Names verdict_on(const ForecastTest& test) {
  if (test.waiting_jobs == 0)
    return {"No job waited over five minutes, so there is nothing to test."};
  Names sentences = {
      "Each forecast used only what was known when it was made. The figures are of the jobs that "
      "waited over five minutes, of which 8 in 10 should start within the range."};
  if (test.at_submission.jobs < test.waiting_jobs) {
    sentences.push_back(
        fmt::format("To save time, {} of the {} were tested, at evenly spaced submissions.",
                    grouped(test.at_submission.jobs), grouped(test.waiting_jobs)));
  }
  return sentences;
}

}  // namespace

void run_forecast_test(const Flags& flags) {
  require_plain_record(flags, "validate --forecast");
  const LoadedInputs loaded = load_inputs(flags);
  const Scenario scenario = recorded_site(loaded, "validate --forecast");
  const Names warnings = loaded.warnings.lines();
  for (const std::string& line : warnings) print_warning(line);
  const ForecastTest test = [&] {
    ProgressBar bar("Forecasting");
    return test_forecast(scenario, [&bar](auto done, auto total) { bar.update(done, total); });
  }();
  if (flags.format == OutputFormat::json) {
    Json json = {{"source", loaded.source},
                 {"forecast", score_json(test.at_submission)},
                 {"warnings", warnings}};
    json["forecast"]["waiting_jobs"] = test.waiting_jobs;
    json["forecast"]["later"] = score_json(test.later);
    std::cout << json_text(std::move(json)) << '\n';
  } else if (flags.format == OutputFormat::parsable2) {
    scores_table(test).print_parsable(std::cout);
  } else {
    std::cout << "The forecast of starts, tested on " << printable(loaded.source) << '\n';
    if (test.waiting_jobs > 0) scores_table(test).print_aligned(std::cout << '\n');
    print_paragraph(verdict_on(test));
  }
}

}  // namespace sjp
