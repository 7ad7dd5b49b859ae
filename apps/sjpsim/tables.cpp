#include "apps/sjpsim/tables.hpp"

#include <algorithm>
#include <functional>
#include <iostream>
#include <utility>

#include "model/study/summary_text.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t most_ids = 5;
constexpr std::size_t most_groups = 12;
constexpr Metric mean_wait = &Metrics::mean_wait_s;

/// For when there is room for only a few.
constexpr std::array key_metrics = {mean_wait,
                                    &Metrics::p95_wait_s,
                                    &Metrics::p99_wait_s,
                                    &Metrics::work_weighted_wait_s,
                                    &Metrics::bounded_slowdown,
                                    &Metrics::cpu_utilization,
                                    &Metrics::stranded_cpu_hours,
                                    &Metrics::stranded_gpu_hours,
                                    &Metrics::lost_cpu_hours};

Column heading(std::string_view text) { return {.heading = printable(text)}; }

/// A long `--try` would push the figures off the screen. Two such often differ only at the end.
std::string short_label(const RunResult& run) {
  constexpr std::size_t at_each_end = 24;
  const std::string& label = run.label;
  if (label.size() <= 2 * at_each_end + 5) return label;
  return label.substr(0, at_each_end) + " ... " + label.substr(label.size() - at_each_end);
}

std::vector<MetricInfo> shown_metrics(const Study& study, bool only_key) {
  std::vector<MetricInfo> shown;
  std::ranges::copy_if(all_metrics, std::back_inserter(shown), [&](const MetricInfo& info) {
    return study.shows(info.metric) && (!only_key || std::ranges::count(key_metrics, info.metric));
  });
  return shown;
}

Cell change_cell(const RunResult& run, const RunResult& baseline, const MetricInfo& info) {
  const std::optional<RelativeChange> change = run.change_from(baseline, info.metric);
  if (!change) return {};
  const Cell cell = Cell(change->share).shown_as(change_text(*change));
  if (!is_difference(*change)) return cell.in_style(Style::dim);
  return cell.in_style(improves(*change, info) ? Style::good : Style::caution);
}

using CellMaker = std::function<Cell(const RunResult&, const MetricInfo&)>;

void print_runs_across(std::span<const RunResult> runs, const std::vector<MetricInfo>& metrics,
                       std::string_view corner, const CellMaker& cell) {
  std::vector<Column> columns = {heading(corner)};
  for (const RunResult& run : runs) columns.push_back(heading(short_label(run)));
  TextTable table(columns);
  for (const MetricInfo& info : metrics) {
    std::vector<Cell> row = {info.label};
    for (const RunResult& run : runs) row.push_back(cell(run, info));
    table.add_row(row);
  }
  table.print_aligned(std::cout << '\n');
}

void print_runs_down(std::span<const RunResult> runs, const std::vector<MetricInfo>& metrics,
                     std::string_view corner, const CellMaker& cell) {
  std::vector<Column> columns = {heading(corner)};
  for (const MetricInfo& info : metrics) columns.push_back(heading(info.label));
  TextTable table(columns);
  for (const RunResult& run : runs) {
    std::vector<Cell> row = {run.label};
    for (const MetricInfo& info : metrics) row.push_back(cell(run, info));
    table.add_row(row);
  }
  table.print_aligned(std::cout << '\n');
}

bool fit_across(std::span<const RunResult> runs) {
  constexpr std::size_t widest_cell = 16;
  std::size_t width = sizeof "time-limit accuracy";
  for (const RunResult& run : runs) width += std::max(run.label.size(), widest_cell) + 2;
  return runs.size() <= 2 || width <= line_width;
}

void print_coverage(const RunResult& run) {
  const Coverage coverage = run.coverage();
  Covered all;
  for (const auto& [outcome, covered] : coverage)
    all = {all.jobs + covered.jobs, all.cpu_hours + covered.cpu_hours};
  if (all.cpu_hours == 0) return;
  TextTable table({heading("at submission, under " + run.label), heading("jobs"),
                   heading("CPU-hours"), heading("of the CPU time")});
  for (const auto& [outcome, covered] : coverage) {
    table.add_row({outcome == "placed" ? outcome : "declined: " + outcome,
                   figure_cell({covered.jobs}, Unit::count),
                   figure_cell({covered.cpu_hours}, Unit::count),
                   figure_cell({covered.cpu_hours / all.cpu_hours}, Unit::share)});
  }
  table.print_aligned(std::cout << '\n');
}

}  // namespace

Cell figure_cell(const Estimate& figure, Unit unit) {
  return Cell(figure.mean).shown_as(estimate_text(figure, unit));
}

void print_figures(const Study& study) {
  std::cout << printable(study.headline()) << '\n';
  const std::span<const RunResult> runs = study.runs;
  const bool across = fit_across(runs);
  const auto print = across ? print_runs_across : print_runs_down;
  print(runs, shown_metrics(study, !across), runs[0].replicas.size() > 1 ? "± 95% interval" : " ",
        [](const RunResult& run, const MetricInfo& info) {
          return figure_cell(run.figure(info.metric), info.unit);
        });
  if (runs.size() > 1) {
    print(runs.subspan(1), shown_metrics(study, true), "change from " + runs[0].label,
          [&runs](const RunResult& run, const MetricInfo& info) {
            return change_cell(run, runs[0], info);
          });
  }
  const auto packed = std::ranges::find(runs, "sjp", &RunResult::placement);
  if (packed != runs.end()) print_coverage(*packed);
  print_unschedulable(study);
}

void print_unschedulable(const Study& study) {
  const Names left_out = unschedulable_lines(study.runs, most_ids);
  if (!left_out.empty()) std::cout << '\n';
  for (const std::string& line : left_out) std::cout << printable(line) << '\n';
}

void print_parsable(const Study& study, const std::vector<Grouping>& by) {
  std::vector<Column> columns = {{"label"}, {"scheduler"}, {"placement"}, {"backfill"}};
  if (!by.empty()) columns.insert(columns.end(), {{"by"}, {"name"}});
  const auto metrics = by.empty() ? std::span<const MetricInfo>(all_metrics) : group_metrics;
  for (const MetricInfo& info : metrics) columns.push_back({std::string(info.name)});
  columns.push_back({"given_wait_share"});
  TextTable table(columns);
  for (const RunResult& run : study.runs) {
    const auto add_row = [&](std::vector<Cell> row, const auto& figure) {
      row.insert(row.begin(), {run.label, run.scheduler, run.placement, run.backfill});
      for (const MetricInfo& info : metrics) row.emplace_back(figure(info.metric));
      row.push_back(run.given_wait_share ? Cell(*run.given_wait_share) : Cell());
      table.add_row(row);
    };
    if (by.empty()) add_row({}, [&run](Metric metric) { return run.mean(metric); });
    for (const Grouping grouping : by) {
      for (const GroupMetrics& group : mean_groups(run, grouping)) {
        add_row({to_string(grouping), group.name},
                [&group](Metric metric) { return group.metrics.*metric; });
      }
    }
  }
  table.print_parsable(std::cout);
}

void print_waits_by(const Study& study, Grouping grouping) {
  std::vector<Column> columns = {heading(to_string(grouping)), heading("run")};
  for (const MetricInfo& info : group_metrics) columns.push_back(heading(info.label));
  // The runs of one group stand together.
  Names order;
  std::map<std::string, std::vector<std::vector<Cell>>> rows;
  for (const RunResult& run : study.runs) {
    for (const GroupMetrics& group : mean_groups(run, grouping)) {
      if (!rows.contains(group.name)) order.push_back(group.name);
      std::vector<Cell> row = {group.name, run.label};
      for (const MetricInfo& info : group_metrics) {
        row.push_back(figure_cell({group.metrics.*info.metric}, info.unit));
      }
      rows[group.name].push_back(row);
    }
  }
  TextTable table(columns);
  for (const std::string& name : order) {
    for (const std::vector<Cell>& row : rows[name]) table.add_row(row);
  }
  table.print_aligned(std::cout << '\n');
}

void print_winners_and_losers(const RunResult& run, const RunResult& baseline) {
  TextTable table({heading("who gains and who loses"), heading("jobs"),
                   heading("wait with " + baseline.label), heading("change with " + run.label)});
  for (const Grouping grouping : compared_groupings) {
    std::vector<GroupChange> changes = group_changes(run, baseline, grouping);
    std::erase_if(changes, [](const GroupChange& c) { return !c.difference_s.excludes_zero(); });
    std::ranges::stable_sort(changes, std::greater{},
                             [](const GroupChange& c) { return c.difference_s.mean; });
    // The worst losers and the best winners stay.
    if (changes.size() > most_groups)
      changes.erase(changes.begin() + most_groups / 2, changes.end() - most_groups / 2);
    for (const GroupChange& change : changes) {
      const bool loses = change.difference_s.mean > 0;
      const std::string text = estimate_text(change.difference_s, Unit::seconds);
      table.add_row({std::string(to_string(grouping)) + " " + change.name,
                     figure_cell({change.jobs}, Unit::count),
                     figure_cell({change.baseline_wait_s}, Unit::seconds),
                     Cell(change.difference_s.mean)
                         .shown_as(loses ? "+" + text : text)
                         .in_style(loses ? Style::caution : Style::good)});
    }
  }
  if (!table.empty()) table.print_aligned(std::cout << '\n');
}

void print_wrapped(const std::string& text, const std::string& indent) {
  const std::string safe = printable(text);
  std::string line = safe.substr(0, safe.find_first_not_of(' '));
  bool has_word = false;
  for (const std::string& word : split(safe, ' ')) {
    if (has_word && line.size() + word.size() >= line_width) {
      std::cout << std::exchange(line, indent) << '\n';
      has_word = false;
    }
    line += std::exchange(has_word, true) ? " " + word : word;
  }
  std::cout << line << '\n';
}

void print_paragraph(const Names& sentences) {
  std::cout << '\n';
  print_wrapped(join(sentences, " "), "");
}

}  // namespace sjp
