#include "io/journal/entry.hpp"

#include <array>
#include <ctime>
#include <nlohmann/json.hpp>

#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

using Json = nlohmann::ordered_json;

std::string dumped(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const JobFields& fields) {
  return {{"partitions", fields.partitions},
          {"nodelist", fields.nodelist},
          {"exclude", fields.exclude},
          {"qos", fields.qos},
          {"admin_comment", fields.admin_comment}};
}

JobFields fields_from(const Json& json) {
  return {.partitions = json.at("partitions"),
          .nodelist = json.at("nodelist"),
          .exclude = json.at("exclude"),
          .qos = json.at("qos"),
          .admin_comment = json.at("admin_comment")};
}

Json json_of(const CpuCaps& caps) {
  const auto cap = [](std::int32_t cpus) { return cpus == no_cap ? Json() : Json(cpus); };
  return {{"per_user", cap(caps.per_user)}, {"per_account", cap(caps.per_account)}};
}

CpuCaps caps_from(const Json& json) {
  const auto cap = [](const Json& cpus) { return cpus.is_null() ? no_cap : cpus.get<int>(); };
  return {.per_user = cap(json.at("per_user")), .per_account = cap(json.at("per_account"))};
}

template <class Enum>
Enum named(std::string_view name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (to_string(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  throw Error("the journal holds the unknown word '" + printable(name) + "'");
}

std::string caps_text(const CpuCaps& caps) {
  Names parts;
  if (caps.per_user != no_cap) parts.push_back(std::to_string(caps.per_user) + " a user");
  if (caps.per_account != no_cap) parts.push_back(std::to_string(caps.per_account) + " an account");
  return parts.empty() ? "none" : join(parts, " and ");
}

std::string differences(const JobFields& before, const JobFields& after) {
  Names parts;
  if (!same_set(before.partitions, after.partitions)) {
    parts.push_back("partitions " + join(before.partitions) + " to " + join(after.partitions));
  }
  if (!same_set(before.nodelist, after.nodelist)) {
    parts.push_back(after.nodelist.empty() ? "unpinned from " + join(before.nodelist)
                                           : "pinned to " + join(after.nodelist));
  }
  if (before.qos != after.qos) parts.push_back("QOS " + before.qos + " to " + after.qos);
  return parts.empty() ? "comment only" : join(parts, ", ");
}

std::string with_error(const std::string& text, const std::string& error) {
  return error.empty() ? text : text + " (" + error + ")";
}

std::string placement_text(const PlacementEvent& event) {
  std::string text = "left to the site's rule: " + event.declined;
  if (event.declined.empty()) {
    text = "placed in " + join(event.partitions);
    if (!event.pin.empty()) text += " and pinned to " + event.pin;
  }
  if (!event.hypothetical) return text;
  return "would have been " + text + "; it went to " + join(event.actual_partitions);
}

struct Describer {
  std::optional<Entry> operator()(const JobEvent& /*event*/) const { return std::nullopt; }
  std::optional<Entry> operator()(const Sample& /*sample*/) const { return std::nullopt; }

  std::optional<Entry> operator()(const Notice& notice) const {
    return Entry{.kind = "notice",
                 .outcome = notice.is_warning ? "warning" : "info",
                 .text = notice.text,
                 .detail = "{}"};
  }

  std::optional<Entry> operator()(const PlacementEvent& event) const {
    Json detail = {{"uid", event.uid},
                   {"declined", event.declined},
                   {"partitions", event.partitions},
                   {"pin", event.pin},
                   {"mark", to_string(Comment{.mark = event.mark})}};
    if (event.hypothetical) {
      detail["actual_partitions"] = event.actual_partitions;
      detail["steps"] = event.steps;
    }
    const char* const accepted = event.pin.empty() ? "placed" : "pinned";
    return Entry{.kind = event.hypothetical ? "observation" : "placement",
                 .outcome = event.declined.empty() ? accepted : "declined",
                 .job = event.job,
                 .text = placement_text(event),
                 .detail = dumped(detail)};
  }

  std::optional<Entry> operator()(const ChangeEvent& event) const {
    const JobChange& change = event.change;
    const std::string text = differences(change.before, change.after) + ": " + change.why;
    return Entry{.kind = std::string(to_string(change.kind)),
                 .outcome = std::string(to_string(event.outcome)),
                 .job = change.job,
                 .text = with_error(text, event.error),
                 .detail = dumped({{"before", json_of(change.before)},
                                   {"after", json_of(change.after)},
                                   {"why", change.why},
                                   {"error", event.error}})};
  }

  std::optional<Entry> operator()(const QosEvent& event) const {
    const QosChange& change = event.change;
    const std::string text = "CPU caps of QOS " + change.qos + " from " + caps_text(change.before) +
                             " to " + caps_text(change.after);
    return Entry{.kind = event.raises ? "raise_caps" : "lower_caps",
                 .outcome = std::string(to_string(event.outcome)),
                 .text = with_error(text, event.error),
                 .detail = dumped({{"qos", change.qos},
                                   {"before", json_of(change.before)},
                                   {"after", json_of(change.after)},
                                   {"error", event.error}})};
  }
};

}  // namespace

std::optional<Entry> entry_of(const Event& event) {
  std::optional<Entry> entry = std::visit(Describer{}, event.what);
  if (entry) {
    entry->at = event.at;
    entry->text = printable(entry->text);
  }
  return entry;
}

std::string json_log_line(const Entry& entry) {
  return dumped({{"version", 1},
                 {"at", entry.at},
                 {"kind", entry.kind},
                 {"outcome", entry.outcome},
                 {"job", entry.job ? Json(to_string(*entry.job)) : Json()},
                 {"text", entry.text},
                 {"detail", Json::parse(entry.detail)}});
}

std::string text_log_line(const Entry& entry) {
  const std::string job = entry.job ? "job " + to_string(*entry.job) + " " : "";
  return local_time_text(entry.at) + " " + job + entry.kind + " (" + entry.outcome +
         "): " + entry.text;
}

JobChange job_change_of(const Entry& entry) {
  const Json detail = Json::parse(entry.detail);
  return {.job = entry.job.value_or(JobId{}),
          .kind = named(entry.kind, ChangeKind::touch),
          .before = fields_from(detail.at("before")),
          .after = fields_from(detail.at("after")),
          .why = detail.at("why")};
}

QosEvent qos_event_of(const Entry& entry) {
  const Json detail = Json::parse(entry.detail);
  return {.change = {.qos = detail.at("qos"),
                     .before = caps_from(detail.at("before")),
                     .after = caps_from(detail.at("after"))},
          .raises = entry.kind == "raise_caps",
          .outcome = named(entry.outcome, Outcome::rehearsed),
          .error = detail.at("error")};
}

std::string local_time_text(Time time) {
  const std::time_t seconds = time;
  std::tm parts{};
  if (localtime_r(&seconds, &parts) == nullptr) return "never";
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &parts)};
}

}  // namespace sjp
