#include "io/report/study_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace sjp {
namespace {

/// Counts are reals here, since replicas are averaged, but scripts read them as integers.
void drop_empty_fractions(Json& value) {
  if (value.is_structured()) {
    for (Json& item : value) drop_empty_fractions(item);
  } else if (value.is_number_float()) {
    const double number = value;
    if (std::abs(number) < 0x1p53 && number == std::floor(number)) value = std::llround(number);
  }
}

Json difference_json(const Estimate& difference) {
  return {{"difference", difference.mean},
          {"margin", number_or_null(difference.margin)},
          {"significant", difference.margin ? Json(difference.excludes_zero()) : Json()}};
}

Json groups_json(const RunResult& run, Grouping grouping) {
  Json rows = Json::array();
  for (const GroupMetrics& group : mean_groups(run, grouping)) {
    Json& row = rows.emplace_back(Json{{"name", group.name}});
    for (const MetricInfo& info : group_metrics) row[info.name] = group.metrics.*info.metric;
  }
  return rows;
}

Json run_json(const RunResult& run, const RunResult& baseline) {
  Json json = {{"label", run.label},         {"settings", run.settings},
               {"scheduler", run.scheduler}, {"placement", run.placement},
               {"backfill", run.backfill},   {"replicas", run.replicas.size()}};
  json["given_wait_share"] = number_or_null(run.given_wait_share);
  for (const MetricInfo& info : all_metrics) json[info.name] = run.mean(info.metric);
  for (const MetricInfo& info : all_metrics) {
    const std::vector<double> samples = run.samples(info.metric);
    if (samples.size() > 1) {
      json["margins"][info.name] = number_or_null(estimate(samples).margin);
      json["samples"][info.name] = samples;
    }
    if (&run == &baseline) continue;
    json["against_first"][info.name] =
        difference_json(paired_difference(samples, baseline.samples(info.metric)));
  }
  for (const Grouping grouping : all_groupings) {
    Json rows = groups_json(run, grouping);
    if (!rows.empty() || !is_further(grouping))
      json["wait_by"][to_string(grouping)] = std::move(rows);
  }
  for (const auto& [outcome, covered] : run.coverage())
    json["coverage"][outcome] = {{"jobs", covered.jobs}, {"cpu_hours", covered.cpu_hours}};
  Json& unschedulable = json["unschedulable_jobs"] = Json::object();
  for (const auto& [reason, ids] : run.replicas.front().unschedulable) unschedulable[reason] = ids;
  return json;
}

}  // namespace

Json study_json(const Study& study) {
  Json runs = Json::array();
  for (const RunResult& run : study.runs) runs.push_back(run_json(run, study.runs.front()));
  return {{"cluster",
           {{"nodes", study.nodes},
            {"cpus", study.capacity.cpus},
            {"mem_mb", study.capacity.mem_mb},
            {"gpus", study.capacity.gpus}}},
          {"trace",
           {{"source", study.source},
            {"synthetic", study.synthetic},
            {"rows", study.rows},
            {"jobs", study.jobs},
            {"skipped", study.skipped}}},
          {"runs", std::move(runs)},
          {"verdict", study.verdict},
          {"warnings", study.warnings}};
}

Json group_changes_json(const RunResult& run, const RunResult& baseline) {
  Json json;
  for (const Grouping grouping : compared_groupings) {
    Json& rows = json[to_string(grouping)] = Json::array();
    for (const GroupChange& change : group_changes(run, baseline, grouping)) {
      rows.push_back({{"name", change.name},
                      {"jobs", change.jobs},
                      {"baseline_wait_s", change.baseline_wait_s}});
      rows.back().update(difference_json(change.difference_s));
    }
  }
  return json;
}

Json number_or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

std::string json_text(Json document) {
  drop_empty_fractions(document);
  return document.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace sjp
