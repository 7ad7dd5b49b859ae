#include "io/report/html_report.hpp"

#include <cmath>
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

void write_detail(JsonWriter& json, const RunDetail& run) {
  json.field("from", run.from).field("until", run.until).field("cpus", run.cpus);
  json.field("last_submit", run.last_submit_at);
  json.field("allocated", rounded(run.allocated_cpus, 10));
  json.field("stranded", rounded(run.stranded_cpus, 10));
  json.field("waiting", rounded(run.waiting_jobs, 10));
  json.field("waits", rounded(run.waits_s, 100)).field("started", rounded(run.share_started, 1e4));

  const NodeTimeline& timeline = run.timeline;
  json.key("timeline").begin_object().field("columns", timeline.columns).key("rows").begin_array();
  for (const NodeTimeline::Row& row : timeline.rows) {
    json.begin_object().field("name", row.name).field("partitions", row.partitions);
    json.field("cpus", row.capacity.cpus).field("mem_mb", row.capacity.mem_mb).end();
  }
  json.end().field("cpus", packed(timeline.allocated_cpus));
  json.field("memory", packed(timeline.allocated_mem));
  json.field("stranded", packed(timeline.stranded_cpus)).end();
}

/// Texts are made here, so that the page and the terminal never differ.
void write_figures(JsonWriter& json, const RunResult& run, const RunResult& baseline) {
  json.key("figures").begin_object();
  for (const MetricInfo& info : all_metrics) {
    const Estimate figure = run.figure(info.metric);
    json.key(info.name).begin_object().field("mean", figure.mean).field("margin", figure.margin);
    json.field("text", estimate_text(figure, info.unit));
    const std::optional<RelativeChange> change = run.change_from(baseline, info.metric);
    if (&run != &baseline && change && info.better != Better::neither) {
      json.field("change", change_text(*change));
      if (is_difference(*change)) json.field("improves", improves(*change, info));
    }
    json.end();
  }
  json.end();
}

void write_runs(JsonWriter& json, const Report& report) {
  const std::vector<RunResult>& runs = report.study.runs;
  json.key("runs").begin_array();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    json.begin_object().field("label", runs[i].label).field("placement", runs[i].placement);
    json.field("scheduler", runs[i].scheduler).field("settings", runs[i].settings);
    write_figures(json, runs[i], runs.front());
    if (i < report.details.size()) {
      write_detail(json.key("detail").begin_object(), report.details[i]);
      json.end();
    }
    json.end();
  }
  json.end();
}

void write_pairs(JsonWriter& json, const Report& report, std::size_t subject) {
  const std::vector<RunResult>& runs = report.study.runs;
  std::vector<std::size_t> compared;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (i < Report::most_detailed_runs || i == subject) compared.push_back(i);
  }
  json.field("compared", compared).key("pairs").begin_object();
  for (const std::size_t run : compared) {
    for (const std::size_t baseline : compared) {
      json.key(std::to_string(run) + "/" + std::to_string(baseline));
      write_group_changes(json, runs[run], runs[baseline], most_accounts);
    }
  }
  json.end();
}

std::string data_of(const Report& report) {
  const Study& study = report.study;
  const std::size_t subject = subject_of(study.runs);
  JsonWriter json;
  json.begin_object().field("version", version()).field("command", report.command);
  json.field("headline", study.headline()).field("verdict", study.verdict);
  json.field("warnings", study.warnings).field("rows", study.rows).field("jobs", study.jobs);
  json.field("unschedulable", unschedulable_lines(study.runs, most_ids));
  json.field("synthetic", study.synthetic).field("replicas", study.runs.front().replicas.size());
  json.field("counts_memory", study.counts_memory).field("is_sweep", report.is_sweep);
  json.field("stranded_mb_per_cpu", report.stranded_mb_per_cpu).field("subject", subject);
  json.field("most_accounts", most_accounts).key("metrics").begin_object();
  for (const MetricInfo& info : all_metrics) {
    if (study.shows(info.metric)) json.field(info.name, info.label);
  }
  json.end();
  write_runs(json, report);
  write_pairs(json, report, subject);
  if (report.with_exact_limits) {
    write_figures(json.key("exact").begin_object(), *report.with_exact_limits, study.runs[subject]);
    json.end();
  }
  return json.end().text();
}

}  // namespace

void write_html(std::ostream& out, const Report& report) {
  out << head << "<style>\n" << theme_css() << report_css() << "</style>\n" << report_body();
  out << R"(<script type="application/json" id="data">)" << data_of(report) << "</script>\n";
  for (const std::string_view script :
       {chart_js(), theme_js(), report_charts_js(), report_timeline_js(), report_js()}) {
    out << "<script>\n" << script << "</script>\n";
  }
  out << "</html>\n";
}

}  // namespace sjp
