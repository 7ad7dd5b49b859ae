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
  const Json& spans = answer.at("spans");
  const bool is_for_people = format == OutputFormat::aligned;
  TextTable table({{"from_at", "from"},
                   is_for_people ? Column{"", "for"} : Column{"until_at"},
                   {"cause", "cause"},
                   {"jobs_ahead", "jobs ahead"},
                   {"behind", "behind it"}});
  std::vector<Seconds> lengths_s;
  for (const Json& span : spans) lengths_s.push_back(length_of(span));
  std::ranges::sort(lengths_s, std::greater{});
  const bool is_cut = is_for_people && spans.size() > most_spans_for_people;
  std::size_t rows = 0;
  Seconds left_out_s = 0;
  for (const Json& span : spans) {
    if (is_cut &&
        (length_of(span) < lengths_s[most_spans_for_people - 1] || rows == most_spans_for_people)) {
      left_out_s += length_of(span);
      continue;
    }
    ++rows;
    const Time from = span.at("from_at");
    const Json& ahead = span.at("jobs_ahead");
    table.add_row({is_for_people ? Cell(time_text(from)) : Cell(from),
                   Cell(span.at("until_at").get<Time>())
                       .shown_as(duration_text(static_cast<double>(length_of(span)))),
                   span.at("cause").get<std::string>(),
                   ahead.is_null() ? Cell() : Cell(ahead.get<std::int64_t>()),
                   span.at("behind").get<std::string>()});
  }
  if (is_cut) {
    table.add_row({counted(std::ssize(spans) - static_cast<std::int64_t>(rows), "shorter span"),
                   Cell(left_out_s).shown_as(duration_text(static_cast<double>(left_out_s))), "",
                   "", "--parsable2 lists them"});
  }
  return table;
}

}  // namespace sjp
