#include "io/report/html_report.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "io/report/study_json.hpp"
#include "io/terminal/program.hpp"
#include "io/web/assets.hpp"
#include "model/study/summary_text.hpp"

namespace sjp {

// The files of page/.
std::string_view report_body();
std::string_view report_css();
std::string_view report_charts_js();
std::string_view report_timeline_js();
std::string_view report_js();

namespace {

constexpr std::size_t most_accounts = 15;
constexpr std::size_t most_ids = 10;

/// The policy makes the browser refuse any request, should the page ever try one.
constexpr std::string_view head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>sjpsim report</title>
)";

std::vector<double> rounded(std::vector<double> values, double scale) {
  for (double& value : values) value = std::round(value * scale) / scale;
  return values;
}

/// A character a cell, from an alphabet that JSON and HTML leave alone.
std::string packed(const std::vector<std::uint8_t>& levels) {
  static constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  static_assert(digits.size() == NodeTimeline::full + 1);
  std::string text;
  text.reserve(levels.size());
  for (const std::uint8_t level : levels) text += digits[level];
  return text;
}

Json detail_json(const RunDetail& run) {
  Json rows = Json::array();
  for (const NodeTimeline::Row& row : run.timeline.rows) {
    rows.push_back({{"name", row.name},
                    {"partitions", row.partitions},
                    {"cpus", row.capacity.cpus},
                    {"mem_mb", row.capacity.mem_mb}});
  }
  return {{"from", run.from},
          {"until", run.until},
          {"cpus", run.cpus},
          {"last_submit", run.last_submit_at},
          {"allocated", rounded(run.allocated_cpus, 10)},
          {"stranded", rounded(run.stranded_cpus, 10)},
          {"waiting", rounded(run.waiting_jobs, 10)},
          {"waits", rounded(run.waits_s, 100)},
          {"started", rounded(run.share_started, 1e4)},
          {"timeline",
           {{"columns", run.timeline.columns},
            {"rows", std::move(rows)},
            {"cpus", packed(run.timeline.allocated_cpus)},
            {"memory", packed(run.timeline.allocated_mem)},
            {"stranded", packed(run.timeline.stranded_cpus)}}}};
}

/// Texts are made here, so that the page and the terminal never differ.
Json figures_json(const RunResult& run, const RunResult& baseline) {
  Json figures;
  for (const MetricInfo& info : all_metrics) {
    const Estimate figure = run.figure(info.metric);
    Json& json = figures[info.name] = {{"mean", figure.mean},
                                       {"margin", number_or_null(figure.margin)},
                                       {"text", estimate_text(figure, info.unit)}};
    const std::optional<RelativeChange> change = run.change_from(baseline, info.metric);
    if (&run != &baseline && change && info.better != Better::neither) {
      json["change"] = change_text(*change);
      if (is_difference(*change)) json["improves"] = improves(*change, info);
    }
  }
  return figures;
}

Json runs_json(const Report& report) {
  Json runs = Json::array();
  for (const RunResult& run : report.study.runs) {
    runs.push_back({{"label", run.label},
                    {"placement", run.placement},
                    {"scheduler", run.scheduler},
                    {"settings", run.settings},
                    {"figures", figures_json(run, report.study.runs.front())}});
  }
  for (std::size_t i = 0; i < report.details.size(); ++i) {
    runs.at(i)["detail"] = detail_json(report.details[i]);
  }
  return runs;
}

Json data_of(const Report& report) {
  const Study& study = report.study;
  const std::size_t subject = subject_of(study.runs);
  Json metrics;
  for (const MetricInfo& info : all_metrics) {
    if (study.shows(info.metric)) metrics[info.name] = info.label;
  }
  std::vector<std::size_t> compared;
  for (std::size_t i = 0; i < study.runs.size(); ++i) {
    if (i < Report::most_detailed_runs || i == subject) compared.push_back(i);
  }
  Json pairs;
  for (const std::size_t run : compared) {
    for (const std::size_t baseline : compared) {
      pairs[fmt::format("{}/{}", run, baseline)] =
          group_changes_json(study.runs[run], study.runs[baseline], most_accounts);
    }
  }
  Json data = {{"version", version()},
               {"command", report.command},
               {"headline", study.headline()},
               {"verdict", study.verdict},
               {"warnings", study.warnings},
               {"rows", study.rows},
               {"jobs", study.jobs},
               {"unschedulable", unschedulable_lines(study.runs, most_ids)},
               {"synthetic", study.synthetic},
               {"replicas", study.runs.front().replicas.size()},
               {"counts_memory", study.counts_memory},
               {"is_sweep", report.is_sweep},
               {"stranded_mb_per_cpu", report.stranded_mb_per_cpu},
               {"subject", subject},
               {"most_accounts", most_accounts},
               {"metrics", std::move(metrics)},
               {"runs", runs_json(report)},
               {"compared", compared},
               {"pairs", std::move(pairs)}};
  if (report.with_exact_limits) {
    data["exact"]["figures"] = figures_json(*report.with_exact_limits, study.runs[subject]);
  }
  return data;
}

}  // namespace

void write_html(std::ostream& out, const Report& report) {
  out << head << "<style>\n" << theme_css() << report_css() << "</style>\n" << report_body();
  // With a `<`, a name could end the script.
  const std::string data = boost::replace_all_copy(json_text(data_of(report)), "<", R"(\u003c)");
  out << R"(<script type="application/json" id="data">)" << data << "</script>\n";
  for (const std::string_view script :
       {chart_js(), theme_js(), report_charts_js(), report_timeline_js(), report_js()}) {
    out << "<script>\n" << script << "</script>\n";
  }
  out << "</html>\n";
}

}  // namespace sjp
