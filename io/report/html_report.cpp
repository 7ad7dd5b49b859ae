#include "io/report/html_report.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <ostream>

#include "io/report/advice_json.hpp"
#include "io/report/study_json.hpp"
#include "io/terminal/program.hpp"
#include "io/web/assets.hpp"
#include "model/study/advice_text.hpp"
#include "model/study/losers.hpp"
#include "model/study/summary_text.hpp"
#include "model/study/why_text.hpp"

namespace sjp {

// The files of page/.
std::string_view report_body();
std::string_view report_css();
std::string_view report_charts_js();
std::string_view report_timeline_js();
std::string_view report_words_js();
std::string_view report_causes_js();
std::string_view report_advice_js();
std::string_view report_winners_js();
std::string_view report_js();

namespace {

/// Above this many rows in all, runs are compared with the first one alone.
constexpr std::size_t most_rows_of_pairs = 20'000;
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

/// Each row's `fate` is by the test that the advice counts its losers with.
Json pair_json(const RunResult& run, const RunResult& baseline) {
  Json json = group_changes_json(run, baseline);
  for (const Grouping grouping : compared_groupings) {
    std::map<std::string, Json> fates;
    const auto mark = [&](const char* fate, const std::vector<Loser>& groups) {
      for (const Loser& one : groups) fates[one.name] = {{"fate", fate}, {"is_sure", one.is_sure}};
    };
    mark("loses", losers_by(grouping, run, baseline));
    // NOLINTNEXTLINE(readability-suspicious-call-argument): who gains would lose by going back.
    mark("gains", losers_by(grouping, baseline, run));
    for (Json& row : json[to_string(grouping)]) {
      if (const auto fate = fates.find(row["name"]); fate != fates.end()) row.update(fate->second);
    }
  }
  return json;
}

/// By `run/baseline`. The subject is always there.
Json pairs_json(const Study& study, std::size_t subject) {
  const std::size_t runs = study.runs.size();
  const std::size_t rows = study.runs.front().replicas.front().groups.size() + 1;
  const std::size_t baselines = runs * runs * rows <= most_rows_of_pairs ? runs : 1;
  Json pairs = Json::object();
  for (std::size_t run = 0; run < runs; ++run) {
    for (std::size_t baseline = 0; baseline < baselines; ++baseline) {
      if (run == baseline || (run != subject && run > 1 && run * rows > most_rows_of_pairs))
        continue;
      pairs[fmt::format("{}/{}", run, baseline)] = pair_json(study.runs[run], study.runs[baseline]);
    }
  }
  return pairs;
}

Json causes_page_json(const RunResult& run) {
  Json json = why_json(run);
  json["basis"] = basis_sentences(run.why());
  json["is_about_gpus"] = run.why().is_about_gpus();
  json["sentences"] = why_sentences(run);
  for (const CauseInfo& info : all_causes)
    json["words"][info.name] = {{"label", info.label}, {"because", info.because}};
  return json;
}

Json advice_page_json(const Advice& advice) {
  Json json = advice_json(advice);
  const auto add_words = [&advice](Json& entry, const AdviceItem& item) {
    entry["gain"] = gain_text(item, advice.fit);
    entry["side_effects"] = side_effects_text(item);
  };
  for (std::size_t at = 0; at < advice.items.size(); ++at)
    add_words(json["advice"][at], advice.items[at]);
  if (advice.advised) add_words(json["advised"], *advice.advised);
  return json;
}

Json data_of(const Report& report) {
  const Study& study = report.study;
  const std::size_t subject = report.subject;
  Json metrics;
  for (const MetricInfo& info : all_metrics) {
    if (study.shows(info.metric)) metrics[info.name] = info.label;
  }
  Json data = {
      {"version", version()},
      {"command", report.command},
      {"headline", study.headline()},
      {"is_given_wait", !study.runs.front().is_record && study.runs.front().given_wait_share > 0},
      {"verdict", study.verdict},
      {"warnings", study.warnings},
      {"rows", study.rows},
      {"jobs", study.jobs},
      {"unschedulable", unschedulable_lines(study.runs, most_ids)},
      {"synthetic", study.synthetic},
      {"replicas", study.runs.front().replicas.size()},
      {"counts_memory", study.counts_memory},
      {"is_sweep", report.is_sweep},
      {"time_scales", report.time_scales},
      {"stranded_mb_per_cpu", report.stranded_mb_per_cpu},
      {"subject", subject},
      {"metrics", std::move(metrics)},
      {"runs", runs_json(report)},
      {"pairs", pairs_json(study, subject)}};
  if (report.has_causes())
    data["causes"] =
        causes_page_json(report.advice ? report.advice->explained : study.runs.front());
  if (report.advice) data["advice"] = advice_page_json(*report.advice);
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
       {chart_js(), theme_js(), report_charts_js(), report_timeline_js(), report_words_js(),
        report_causes_js(), report_advice_js(), report_winners_js(), report_js()}) {
    out << "<script>\n" << script << "</script>\n";
  }
  out << "</html>\n";
}

}  // namespace sjp
