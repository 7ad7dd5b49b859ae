#include "io/traces/node_events.hpp"

#include <map>
#include "io/slurm_conf/scontrol.hpp"
#include "io/traces/table/records.hpp"
#include "model/slurm/hostlist.hpp"
#include "model/slurm/tres_parse.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp {
namespace {

using table::Records;
using table::Shape;

/// Over a whole file.
constexpr std::size_t max_node_names = 20'000'000;

bool describe_event_column(table::Column& column) {
  static const std::map<std::string, std::string> aliases = {
      {"reservation", "name"}, {"start", "timestart"}, {"end", "timeend"}, {"nodes", "nodenames"}};
  static const std::map<std::string, Shape> shapes = {
      {"name", Shape::word},       {"nodename", Shape::word}, {"nodenames", Shape::list},
      {"timestart", Shape::stamp}, {"timeend", Shape::stamp}, {"tres", Shape::tres},
      {"state", Shape::word},      {"cluster", Shape::word},  {"flags", Shape::list},
      {"user", Shape::word},       {"reason", Shape::text},   {"unusedwall", Shape::word}};
  if (aliases.contains(column.name)) column.name = aliases.at(column.name);
  const auto found = shapes.find(column.name);
  if (found == shapes.end()) return false;
  column.shape = found->second;
  column.used = column.shape != Shape::text;
  return true;
}

Period period_of(const Records& records, const TimeZone& zone) {
  const auto parse = [&zone](const std::string& text) -> std::optional<Time> {
    if (text == "Unknown" || text == "None") return never;
    const std::optional<Time> at = parse_stamp(text);
    return at ? std::optional(zone.read(text, *at).early) : at;
  };
  return {records.read("timestart", parse, never), records.read("timeend", parse, never)};
}

std::vector<NodeEvent> read_events(Records& records, const TimeZone& zone, bool of_reservations) {
  std::vector<NodeEvent> events;
  std::size_t names_left = max_node_names;
  const auto hosts = [&](const std::string& text) { return try_expand_hostlist(text); };
  const auto amounts = [](const std::string& text) { return parse_tres(text); };
  while (records.next()) {
    // A node that only saves power has an event too.
    const std::string state = records.lowered("state");
    if (!of_reservations && records.has("state") && !state.starts_with("maint") &&
        !slurm_conf::is_unavailable_state(state))
      continue;
    NodeEvent event = {
        .period = period_of(records, zone),
        .nodes = records.read(of_reservations ? "nodenames" : "nodename", hosts, Names())};
    if (event.nodes.size() > names_left)
      records.refuse("the file names more than the limit of " + counted(max_node_names, "node"));
    names_left -= event.nodes.size();
    if (of_reservations) {
      event.reservation = records.text("name");
      event.cpus = records.read("tres", amounts, TresText()).cpus.value_or(0);
      if (event.reservation.empty()) records.refuse("Name has no value");
    }
    if (!event.nodes.empty() && event.period.since < event.period.until)
      events.push_back(std::move(event));
  }
  return events;
}

}  // namespace

std::vector<NodeEvent> read_reservations(TextInput input, const TimeZone& zone, Names& warnings) {
  Records records(
      std::move(input), describe_event_column, {"Name", "TimeStart", "TimeEnd", "NodeNames"},
      "sacctmgr -P show reservation start=DATE format=" + std::string(reservation_format),
      warnings);
  return read_events(records, zone, true);
}

std::vector<NodeEvent> read_outages(TextInput input, const TimeZone& zone, Names& warnings) {
  Records records(std::move(input), describe_event_column, {"NodeName", "TimeStart", "TimeEnd"},
                  "sacctmgr -P show event start=DATE format=" + std::string(event_format),
                  warnings);
  return read_events(records, zone, false);
}

}  // namespace sjp
