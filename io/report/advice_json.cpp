#include "io/report/advice_json.hpp"

#include <nlohmann/json.hpp>

#include "model/study/advice_text.hpp"
#include "model/util/strings.hpp"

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

Json before_and_after_json(const BeforeAndAfter& waits) {
  return {{"before", waits.before_s}, {"after", waits.after_s}};
}

Json groups_json(const std::vector<StepGroup>& groups) {
  Json json = Json::array();
  for (const StepGroup& group : groups)
    json.push_back(
        {{"place", to_string(group.place)}, {"heading", group.heading}, {"lines", group.lines}});
  return json;
}

/// With each heading as a comment. A letter stands alone.
Names flat_steps(const std::vector<StepGroup>& groups) {
  Names lines;
  for (const StepGroup& group : groups) {
    if (group.place != StepGroup::Place::mail) lines.push_back("# " + printable(group.heading));
    lines.insert(lines.end(), group.lines.begin(), group.lines.end());
  }
  return lines;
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
          {"name", item.name},
          {"kind", to_string(item.kind)},
          {"flags", item.flags},
          {"steps", flat_steps(item.steps.forth)},
          {"step_groups", groups_json(item.steps.forth)},
          {"way_back", groups_json(item.steps.back)},
          {"holds", item.holds()},
          {"doubt", info_of(item.doubt).words},
          {"doubt_name", info_of(item.doubt).name},
          {"saved_hours", item.saved_hours},
          {"mean_wait_s",
           {{"change", item.change}, {"low", item.later.low}, {"high", item.later.high}}},
          {"user_mean_wait_s", change_json(item.user_mean_wait)},
          {"work_weighted_wait_s", change_json(item.work_weighted_wait)},
          {"max_wait_s", before_and_after_json(item.longest)},
          {"uncapped_wait_s", item.uncapped ? before_and_after_json(*item.uncapped) : Json()},
          {"stretches", std::move(stretches)},
          {"who_loses", item.who_loses}};
}

Json effect_json(const Effect& effect, bool in_force) {
  Json delayed = Json::array();
  for (const Loser& one : effect.delayed) {
    delayed.push_back({{"user", one.name},
                       {"jobs", std::llround(one.jobs)},
                       {"delay_s", one.difference_s.mean},
                       {"beyond_chance", one.is_sure}});
  }
  return {{"in_force", in_force},
          {"saved_hours", effect.saved_hours},
          {"with_s", effect.wait.after_s},
          {"without_s", effect.wait.before_s},
          {"recorded_s", number_or_null(effect.fit.recorded_s)},
          {"mean_wait_s", change_json(effect.change)},
          {"user_mean_wait_s", change_json(effect.user_change)},
          {"delayed", std::move(delayed)}};
}

Json advice_json(const Advice& advice) {
  Json items = Json::array();
  for (const AdviceItem& one : advice.items) items.push_back(item_json(one));
  Json answers = Json::array();
  for (const CauseAnswer& one : advice.answers) {
    answers.push_back({{"cause", info_of(one.cause).name},
                       {"share", one.share},
                       {"cure", one.cure.empty() ? Json() : Json(one.cure)},
                       {"text", one.text}});
  }
  return {{"fit", fit_text(advice.fit, advice.is_synthetic)},
          {"recorded_mean_wait_s", number_or_null(advice.fit.recorded_s)},
          {"advice", std::move(items)},
          {"advised", advice.advised ? item_json(*advice.advised)
                                     : Json{{"flags", Json::array()}, {"steps", Json::array()}}},
          {"main_causes", std::move(answers)},
          {"policy_costs", advice.costs},
          {"candidates", advice.candidates}};
}

}  // namespace sjp
