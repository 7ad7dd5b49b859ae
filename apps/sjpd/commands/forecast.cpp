#include "apps/sjpd/commands/forecast.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "apps/sjpd/daemon/help_desk.hpp"
#include "conf/settings_file.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

struct Query {
  std::optional<JobId> job;
  Names changes;

  /// A bare array id stands for all its tasks.
  [[nodiscard]] bool is_about(JobId id) const {
    return !job || id == *job || (job->task == JobId::no_task && job->number == id.number);
  }
};

Query query_of(const Names& arguments) {
  Query query;
  for (const std::string& argument : arguments) {
    if (is_settings_assignment(argument)) {
      throw UsageError(
          "a forecast tries settings of slurm.conf; for those of sjp.toml, use sjpsim");
    }
    if (argument.find('=') != std::string::npos) {
      query.changes.push_back(argument);
    } else if (query.job = parse_job_id(argument); !query.job) {
      throw UsageError(quoted_text(argument) + " is neither a job's id nor KEY=VALUE");
    }
  }
  return query;
}

/// One job's start as things are, and under the changes if there are any.
struct Starts {
  const QueueForecast::Row* as_is;
  const QueueForecast::Row* changed;
};

std::optional<Seconds> shift_between(Time as_is_at, Time changed_at) {
  return as_is_at == never || changed_at == never ? std::nullopt
                                                  : std::optional(changed_at - as_is_at);
}

class ForecastRows {
 public:
  /// The forecast may be of an earlier snapshot than the context's.
  ForecastRows(RequestContext context, const QueueForecast& forecast, const Viewer& viewer)
      : context_(std::move(context)),
        hides_nodes_(viewer.only_uid &&
                     (context_.is_private("nodes") || context_.is_private("partitions"))) {
    context_.status.snapshot = forecast.snapshot;
  }

  Json row_of(const Starts& starts) {
    const auto& [id, job, forecast, by_limits] = *starts.as_is;
    const Json facts = job_view(context_, *job, {.sees_names = true});
    Json row = {{"job", to_string(id)}};
    for (const char* key : {"user", "cpus", "mem_mb", "reason"}) row[key] = facts.at(key);
    row["priority"] = by_limits.priority == 0 ? job->priority : by_limits.priority;
    row["start_at"] = time_or_null(by_limits.start_at);
    row["in_s"] = by_limits.start_at == never ? Json() : Json(by_limits.start_at - context_.now);
    row["partition"] = by_limits.partition;
    row["nodes"] = hides_nodes_ ? "" : by_limits.nodes;
    if (const QueueForecast::Row* const changed = starts.changed) {
      row["new_priority"] = changed->by_limits.priority;
      row["new_start_at"] = time_or_null(changed->by_limits.start_at);
      row["shift_s"] = or_null(shift_between(by_limits.start_at, changed->by_limits.start_at));
    }
    row.update(forecast_json(forecast));
    row["cause"] = facts.at("cause");
    row["must_act"] = forecast.likely_at == never ? must_act_for(*job) : Json();
    if (starts.changed != nullptr)
      row["likely_shift_s"] =
          or_null(shift_between(forecast.likely_at, starts.changed->forecast.likely_at));
    return row;
  }

 private:
  static Json or_null(std::optional<Seconds> shift_s) { return shift_s ? Json(*shift_s) : Json(); }

  const Json& must_act_for(const Job& job) {
    const auto [found, is_new] =
        must_act_.try_emplace({job.reason_name, job.detail->user, job.detail->request.nodelist});
    const std::optional<Obstacle> obstacle =
        is_new ? obstacle_of(context_.status.snapshot, job) : std::nullopt;
    if (obstacle && !obstacle->must_act.empty()) found->second = obstacle->must_act;
    return found->second;
  }

  RequestContext context_;
  bool hides_nodes_;
  std::map<std::tuple<std::string_view, std::string_view, Names>, Json> must_act_;
};

/// They come in order of start.
std::string starts_text(const std::vector<Starts>& all, const Json& rows, Time now) {
  if (all.empty()) return "No job is pending.";
  const auto starting = std::ranges::count_if(
      all, [](const Starts& one) { return one.as_is->forecast.likely_at != never; });
  const std::int64_t others = std::ssize(all) - starting;
  if (starting == 0) {
    const Json& must_act = rows.front().at("must_act");
    return "No start can be foreseen." +
           (others == 1 && must_act.is_string() ? " " + must_act.get<std::string>() : "");
  }
  const StartForecast& last = all[static_cast<std::size_t>(starting - 1)].as_is->forecast;
  if (all.size() == 1) return forecast_sentence(last, now);
  return counted(starting, "job") + " should start within about " +
         duration_text(static_cast<double>(std::max<Seconds>(last.likely_at - now, 0))) +
         ". Of jobs that have to wait, 8 in 10 start between their early and late starts." +
         (others > 0 ? " No start can be foreseen for " + grouped(others) +
                           " more; sjpctl explain says why."
                     : "");
}

std::string shifts_text(const std::vector<Starts>& all) {
  std::int64_t sooner = 0;
  std::int64_t later = 0;
  double compared = 0;
  double total_s = 0;
  for (const Starts& one : all) {
    const std::optional<Seconds> shift_s =
        shift_between(one.as_is->forecast.likely_at, one.changed->forecast.likely_at);
    if (!shift_s) continue;
    ++compared;
    total_s += static_cast<double>(*shift_s);
    if (*shift_s != 0) ++(*shift_s < 0 ? sooner : later);
  }
  if (sooner + later == 0) return " The change moves no start.";
  return " With the change, " + counted(sooner, "job") + " would start sooner and " +
         grouped(later) + " later: on average " + duration_text(std::abs(total_s) / compared) +
         (total_s < 0 ? " sooner." : " later.");
}

}  // namespace

Json forecast_view(const RequestContext& context, const Names& arguments, const Viewer& viewer) {
  const Query query = query_of(arguments);
  if (!query.changes.empty() && !viewer.is_trusted)
    throw Error("permission denied: only root and sjpd's own user may try a change");
  context.require_data();
  QueueForecast forecast = context.help_desk->forecast(context, query.changes, viewer.is_trusted);
  if (context.is_stale()) forecast.warnings.emplace_back("sjpd's view of the queue is stale");

  std::vector<Starts> all;
  for (std::size_t at = 0; at < forecast.rows.size(); ++at) {
    const QueueForecast::Row& row = forecast.rows[at];
    if (query.is_about(row.id) && viewer.sees(row.job->detail->request.uid))
      all.push_back({&row, query.changes.empty() ? nullptr : &forecast.changed[at]});
  }
  if (query.job && all.empty()) {
    throw Error("job " + to_string(*query.job) + " was not pending" +
                (viewer.only_uid ? ", or not yours," : "") + " when sjpd last read the queue");
  }
  std::ranges::sort(all, {}, [](const Starts& one) {
    return std::tuple(one.as_is->forecast.likely_at, one.as_is->by_limits.start_at, one.as_is->id);
  });

  ForecastRows writer(context, forecast, viewer);
  Json rows = Json::array();
  for (const Starts& one : all) rows.push_back(writer.row_of(one));
  const std::string text = all.empty() && viewer.only_uid
                               ? "No job of yours is pending."
                               : starts_text(all, rows, context.now) +
                                     (query.changes.empty() || all.empty() ? "" : shifts_text(all));
  return {{"now_at", context.now},
          {"jobs", std::move(rows)},
          {"warnings", forecast.warnings},
          {"text", text}};
}

}  // namespace sjp
