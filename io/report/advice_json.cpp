#include "io/report/advice_json.hpp"

#include <nlohmann/json.hpp>

namespace sjp {
namespace {

Json causes_json(const ByCause& amounts, bool of_idle_cpus = false) {
  Json json;
  for (const CauseInfo& info : all_causes) {
    if (of_idle_cpus || info.cause != Cause::no_demand) json[info.name] = amounts[info.cause];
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

Json why_json(const Why& why) {
  Json json = {{"total_wait_s", why.wait_s.total()},
               {"wait_s", causes_json(why.wait_s)},
               {"total_idle_cpu_hours", why.idle_cpu_hours.total()},
               {"idle_cpu_hours", causes_json(why.idle_cpu_hours, true)},
               {"behind", Json::array()},
               {"by", Json::object()},
               {"over_time", Json::array()}};
  for (const auto& [text, wait_s] : ranked(why.behind))
    json["behind"].push_back(
        {{"cause", info_of(wait_s.largest()).name}, {"what", text}, {"wait_s", wait_s.total()}});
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
