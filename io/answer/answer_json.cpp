#include "io/answer/answer_json.hpp"

#include <nlohmann/json.hpp>

#include "model/slurm/hostlist.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_spans_for_people = 15;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Value>
Json value_or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json spans_json(const JobAnswer& answer) {
  Json spans = Json::array();
  for (const WaitSpan& span : answer.spans) {
    spans.push_back({{"from_at", span.period.since},
                     {"until_at", span.period.until},
                     {"cause", info_of(span.why.cause).name},
                     {"behind", behind_text(span.why)},
                     {"jobs_ahead", value_or_null(span.jobs_ahead)}});
  }
  return spans;
}

Seconds length_of(const Json& span) {
  return span.at("until_at").get<Time>() - span.at("from_at").get<Time>();
}

/// The longest few, without those of under 1% of the wait. Two that are alike, and parted only by
/// such others, become one, whose length is the sum of theirs.
Json main_spans(const Json& spans) {
  Seconds all_s = 0;
  for (const Json& span : spans) all_s += length_of(span);
  Json merged = Json::array();
  for (const Json& span : spans) {
    if (!merged.empty() && merged.back().at("cause") == span.at("cause") &&
        merged.back().at("behind") == span.at("behind")) {
      merged.back()["until_at"] = merged.back().at("until_at").get<Time>() + length_of(span);
    } else if (100 * length_of(span) >= all_s) {
      merged.push_back(span);
    }
  }
  while (merged.size() > most_spans_for_people)
    merged.erase(std::min_element(
        merged.begin(), merged.end(),
        [](const Json& one, const Json& other) { return length_of(one) < length_of(other); }));
  return merged;
}

}  // namespace

Json time_or_null(Time time) { return time == 0 || time >= never ? Json() : Json(time); }

Json forecast_json(const StartForecast& forecast) {
  return {{"likely_start_at", time_or_null(forecast.likely_at)},
          {"early_start_at", time_or_null(forecast.early_at)},
          {"late_start_at", time_or_null(forecast.late_at)}};
}

Json answer_json(JobAnswer answer, bool names_users) {
  if (!names_users) answer.user.clear();
  const bool is_pending = answer.state == JobAnswer::State::pending;
  const ByCause wait_s = answer.wait_s();
  Json json = {
      {"outlook", join(sentences_of(answer), " ")},
      {"cause", answer.why ? Json(info_of(answer.why->cause).name) : Json()},
      {"behind", answer.why ? behind_text(*answer.why) : answer.not_yet},
      {"slurm_reason", text_or_null(answer.slurm_reason)},
      {"must_act", text_or_null(answer.must_act)},
      {"kept_for",
       answer.why && answer.why->kept_for ? text_or_null(answer.why->kept_for->id) : Json()},
      {"kept_nodes", compress_hostlist(answer.kept_nodes)},
      {"jobs_ahead", value_or_null(answer.jobs_ahead)},
      {"ahead", Json::array()},
      {"overtaken_by", answer.jobs_ahead && !is_pending ? Json(answer.overtaken_by) : Json()},
      {"fair_share", value_or_null(answer.fair_share)},
      {"forecast", is_pending ? forecast_json(answer.forecast) : Json()}};
  json.update(forecast_json(answer.forecast));
  for (const OtherJob& job : answer.ahead)
    json["ahead"].push_back(
        {{"job", job.id}, {"user", names_users ? Json(job.user) : Json()}, {"cpus", job.cpus}});
  json["sooner"] = Json::array();
  for (const Sooner& one : answer.sooner)
    json["sooner"].push_back(
        {{"change", one.change}, {"flag", one.flag}, {"saved_s", value_or_null(one.saved_s)}});
  for (const CauseInfo& info : all_causes) {
    if (info.cause != Cause::no_demand)
      json["wait_s"][info.name] = std::llround(wait_s[info.cause]);
  }
  json["spans"] = spans_json(answer);
  json["notes"] = answer.notes;
  return json;
}

TextTable spans_table(const Json& answer, OutputFormat format, std::string (*time_text)(Time)) {
  const bool is_for_people = format == OutputFormat::aligned;
  TextTable table({{"from_at", "from"},
                   is_for_people ? Column{"", "for"} : Column{"until_at"},
                   {"cause", "cause"},
                   {"jobs_ahead", "jobs ahead"},
                   {"behind", "behind it"}});
  const Json& spans = answer.at("spans");
  const Json told = is_for_people ? main_spans(spans) : spans;
  Seconds left_out_s = 0;
  for (const Json& span : spans) left_out_s += length_of(span);
  for (const Json& span : told) {
    const Time from = span.at("from_at");
    const Json& ahead = span.at("jobs_ahead");
    table.add_row({is_for_people ? Cell(time_text(from)) : Cell(from),
                   Cell(span.at("until_at").get<Time>())
                       .shown_as(duration_text(static_cast<double>(length_of(span)))),
                   span.at("cause").get<std::string>(),
                   ahead.is_null() ? Cell() : Cell(ahead.get<std::int64_t>()),
                   span.at("behind").get<std::string>()});
    left_out_s -= length_of(span);
  }
  if (left_out_s > 0)
    table.add_row({"shorter spans",
                   Cell(left_out_s).shown_as(duration_text(static_cast<double>(left_out_s))), "",
                   Cell(), "--json lists them"});
  return table;
}

}  // namespace sjp
