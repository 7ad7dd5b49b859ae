#include "io/report/study_json.hpp"

#include <cmath>

namespace sjp {
namespace {

void write_difference(JsonWriter& json, const Estimate& difference) {
  json.field("difference", difference.mean).field("margin", difference.margin);
  json.key("significant");
  difference.margin ? json.value(difference.excludes_zero()) : json.null();
}

void write_replicas(JsonWriter& json, const RunResult& run) {
  json.key("margins").begin_object();
  for (const MetricInfo& info : all_metrics) json.field(info.name, run.figure(info.metric).margin);
  json.end().key("samples").begin_object();
  for (const MetricInfo& info : all_metrics) json.field(info.name, run.samples(info.metric));
  json.end();
}

void write_against(JsonWriter& json, const RunResult& run, const RunResult& baseline) {
  json.key("against_first").begin_object();
  for (const MetricInfo& info : all_metrics) {
    json.key(info.name).begin_object();
    write_difference(json,
                     paired_difference(run.samples(info.metric), baseline.samples(info.metric)));
    json.end();
  }
  json.end();
}

void write_groups(JsonWriter& json, const RunResult& run) {
  json.key("wait_by").begin_object();
  for (const Grouping grouping : all_groupings) {
    json.key(to_string(grouping)).begin_array();
    for (const GroupMetrics& group : mean_groups(run, grouping)) {
      write_group_metrics(json.begin_object().field("name", group.name), group.metrics);
      json.end();
    }
    json.end();
  }
  json.end();
}

void write_run(JsonWriter& json, const RunResult& run, const RunResult& baseline) {
  json.begin_object().field("label", run.label).field("settings", run.settings);
  json.field("scheduler", run.scheduler).field("placement", run.placement);
  json.field("backfill", run.backfill).field("replicas", run.replicas.size());
  for (const MetricInfo& info : all_metrics) write_figure(json, info.name, run.mean(info.metric));
  if (run.replicas.size() > 1) write_replicas(json, run);
  if (&run != &baseline) write_against(json, run, baseline);
  write_groups(json, run);
  json.key("unschedulable_jobs").begin_object();
  for (const UnschedulableJobs& list : run.replicas.front().unschedulable) {
    json.field(list.reason, list.ids);
  }
  json.end().end();
}

}  // namespace

void write_figure(JsonWriter& json, std::string_view name, double figure) {
  const bool whole = std::abs(figure) < 0x1p53 && figure == std::floor(figure);
  whole ? json.field(name, std::llround(figure)) : json.field(name, figure);
}

void write_group_metrics(JsonWriter& json, const Metrics& metrics) {
  for (const MetricInfo& info : group_metrics) write_figure(json, info.name, metrics.*info.metric);
}

void write_group_changes(JsonWriter& json, const RunResult& run, const RunResult& baseline,
                         std::size_t most_groups) {
  json.begin_object();
  for (const Grouping grouping : compared_groupings) {
    std::vector<GroupChange> changes = group_changes(run, baseline, grouping);
    changes.resize(std::min(changes.size(), most_groups));
    json.key(to_string(grouping)).begin_array();
    for (const GroupChange& change : changes) {
      json.begin_object().field("name", change.name);
      write_figure(json, "jobs", change.jobs);
      write_difference(json.field("baseline_wait_s", change.baseline_wait_s), change.difference_s);
      json.end();
    }
    json.end();
  }
  json.end();
}

void write_study(JsonWriter& json, const Study& study) {
  json.key("cluster").begin_object().field("nodes", study.nodes).field("cpus", study.capacity.cpus);
  json.field("mem_mb", study.capacity.mem_mb).field("gpus", study.capacity.gpus).end();

  json.key("trace").begin_object().field("source", study.source);
  json.field("synthetic", study.synthetic).field("rows", study.rows).field("jobs", study.jobs);
  json.key("skipped").begin_object();
  for (const auto& [reason, count] : study.skipped) json.field(reason, count);
  json.end().end();

  json.key("runs").begin_array();
  for (const RunResult& run : study.runs) write_run(json, run, study.runs.front());
  json.end().field("verdict", study.verdict).field("warnings", study.warnings);
}

}  // namespace sjp
