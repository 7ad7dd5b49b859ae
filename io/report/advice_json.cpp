#include "io/report/advice_json.hpp"

#include <nlohmann/json.hpp>

namespace sjp {
namespace {

Json causes_json(const ByCause& amounts, bool of_idle = false) {
  Json json;
  for (const CauseInfo& info : all_causes) {
    if (of_idle || info.cause != Cause::no_demand) json[info.name] = amounts[info.cause];
  }
  return json;
}

/// Without an interval for the ratio, it can be anything from all of the wait to twice as much.
Json change_json(const RelativeChange& change) {
  const auto [low, high] =
      change.interval.value_or(RelativeChange::Interval{-1, std::max(1.0, change.share)});
  return {{"change", change.share},
          {"low", std::min(low, change.share)},
          {"high", std::max(high, change.share)}};
}

}  // namespace

Json why_json(const RunResult& run) {
  const Why why = run.why();
  Json json = {{"of", run.is_record ? "record" : "replay"},
               {"jobs", why.jobs},
               {"pending_jobs", why.pending_jobs},
               {"cancelled_jobs", why.cancelled_jobs},
               {"mean_wait_s", why.mean_wait_s()},
               {"user_mean_wait_s", why.user_mean_wait_s},
               {"total_wait_s", why.wait_s.total()},
               {"wait_s", causes_json(why.wait_s)},
               {"limit_beside_room_s", why.limit_beside_room_s},
               {"gpu_wait_s", why.gpu_wait_s},
               {"total_idle_cpu_hours", why.idle_cpu_hours.total()},
               {"idle_cpu_hours", causes_json(why.idle_cpu_hours, true)},
               {"total_idle_gpu_hours", why.idle_gpu_hours.total()},
               {"idle_gpu_hours", causes_json(why.idle_gpu_hours, true)},
               {"behind", Json::array()},
               {"assumed", why.assumed},
               {"inferred", Json::array()},
               {"jobs_capped_by_reason", why.jobs_capped_by_reason},
               {"jobs_found_capped", why.jobs_found_capped},
               {"by", Json::object()},
               {"over_time", Json::array()}};
  for (const auto& [text, wait_s] : ranked(why.behind)) {
    for (const CauseInfo& info : ranked(wait_s))
      json["behind"].push_back(
          {{"cause", info.name}, {"what", text}, {"wait_s", wait_s[info.cause]}});
  }
  for (const Inference& one : why.inferred) {
    json["inferred"].push_back({{"kind", one.kind},
                                {"what", one.what},
                                {"file", one.file},
                                {"columns", one.columns.empty() ? Json() : Json(one.columns)},
                                {"line", one.line},
                                {"wait_s", one.wait_s}});
  }
  for (const auto& [grouping, table] : why.by) {
    Json& rows = json["by"][grouping] = Json::array();
    for (const auto& [name, wait_s] : ranked(table))
      rows.push_back(
          {{"name", name}, {"total_wait_s", wait_s.total()}, {"wait_s", causes_json(wait_s)}});
  }
  const std::size_t steps = why.waiting_jobs.size();
  for (std::size_t at = 0; at < steps; ++at) {
    json["over_time"].push_back({{"at", why.from + (why.until - why.from) * static_cast<Time>(at) /
                                                       static_cast<Time>(steps)},
                                 {"waiting_jobs", causes_json(why.waiting_jobs[at])},
                                 {"idle_cpus", causes_json(why.idle_cpus[at], true)}});
    if (why.idle_gpu_hours.total() > 0)
      json["over_time"].back()["idle_gpus"] = causes_json(why.idle_gpus[at], true);
  }
  return json;
}

Json item_json(const AdviceItem& item) {
  Json stretches = Json::array();
  for (const auto change : item.stretches) stretches.push_back(number_or_null(change));
  return {{"title", item.title},
          {"kind", to_string(item.kind)},
          {"flags", item.flags},
          {"steps", item.steps},
          {"holds", item.holds()},
          {"doubt", item.doubt},
          {"mean_wait_s", change_json(item.mean_wait)},
          {"work_weighted_wait_s", change_json(item.work_weighted_wait)},
          {"max_wait_s", {{"before", item.longest_today_s}, {"after", item.longest_wait_s}}},
          {"stretches", std::move(stretches)},
          {"who_loses", item.who_loses}};
}

Json advice_json(const Advice& advice) {
  Json items = Json::array();
  for (const AdviceItem& one : advice.items) items.push_back(item_json(one));
  return {{"fit", advice.fit},
          {"advice", std::move(items)},
          {"advised", advice.advised ? item_json(*advice.advised)
                                     : Json{{"flags", Json::array()}, {"steps", Json::array()}}},
          {"policy_costs", advice.costs},
          {"candidates", advice.candidates}};
}

}  // namespace sjp
