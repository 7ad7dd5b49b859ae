#include "sim/lab/change/change.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "conf/settings_file.hpp"
#include "io/slurm_conf/keys.hpp"
#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/change/run_keys.hpp"

namespace sjp {
namespace {

/// What comes before `.NAME.KEY`.
constexpr std::array<std::pair<EditOf, std::string_view>, 4> named_kinds = {
    {{EditOf::partition, "partition."},
     {EditOf::node, "node."},
     {EditOf::qos, "qos."},
     {EditOf::account, "account."}}};

std::optional<EditOf> kind_of_line(std::string_view line) {
  const std::string key = lower_case(trim(line.substr(0, line.find('='))));
  if (key == "reservationname") return EditOf::reservation;
  if (key == "nodename" || key == "partitionname") return EditOf::added_line;
  return std::nullopt;
}

Names parse_users(std::string_view list) {
  Names users = split_values(list);
  std::erase(users, "");
  for (std::string& user : users) boost::replace_all(user, "\\,", ",");
  return users;
}

}  // namespace

Edit Edit::placement(PlacementKind kind) { return {EditOf::placement, "placement", kind}; }
Edit Edit::only_users(Names users) { return {EditOf::users, "only-users", std::move(users)}; }
Edit Edit::backfill(bool is_on) { return {EditOf::backfill, "backfill", is_on ? "on" : "off"}; }

Edit Edit::added(std::string_view line) {
  if (const auto of = kind_of_line(line)) return {*of, "add", std::string(trim(line))};
  throw UsageError(
      "--add takes a line that begins with NodeName=, PartitionName= or ReservationName=, not " +
      quoted_text(line));
}

std::string Edit::full_key() const {
  for (const auto& [kind, prefix] : named_kinds) {
    if (kind == of) return std::string(prefix) + name + "." + key;
  }
  return key;
}

std::string Edit::value_text() const {
  if (const auto* kind = std::get_if<PlacementKind>(&value)) return std::string(to_string(*kind));
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (!std::holds_alternative<Names>(value)) return {};
  Names users = std::get<Names>(value);
  for (std::string& user : users) boost::replace_all(user, ",", "\\,");
  return join(users);
}

std::string Edit::text() const {
  return full_key() + (std::holds_alternative<std::monostate>(value) ? "" : "=" + value_text());
}

Edit parse_edit(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string key(trim(text.substr(0, equals)));
  const std::string value(equals == npos ? "" : trim(text.substr(equals + 1)));
  if (key == "add") return Edit::added(value);
  if (key == "only-users") return Edit::only_users(parse_users(value));
  if (key == "placement") {
    if (const auto kind = parse_placement(value)) return Edit::placement(*kind);
    throw UsageError("placement must be recorded, static, open, sjp or pooled, not " +
                     quoted_text(value));
  }
  Edit edit = {.key = key};
  if (equals != npos) edit.value = value;
  for (const auto& [of, prefix] : named_kinds) {
    if (!lower_case(key).starts_with(prefix)) continue;
    const std::size_t dot = key.rfind('.');
    if (dot < prefix.size() || equals == npos)
      throw UsageError("write " + std::string(prefix) + "NAME.KEY=VALUE, not " + quoted_text(text));
    return {of, key.substr(dot + 1), value, key.substr(prefix.size(), dot - prefix.size())};
  }
  if (is_settings_assignment(key)) {
    edit.of = EditOf::sjp_toml;
  } else if (is_run_key(key)) {
    edit.of = key == "backfill" ? EditOf::backfill : EditOf::run;
  } else if (bearing_of(slurm_conf::Scope::scheduler, key) != slurm_conf::Bearing::unknown) {
    edit.of = EditOf::scheduler;
  }
  return edit;
}

Change& Change::operator+=(const Change& more) {
  edits.insert(edits.end(), more.edits.begin(), more.edits.end());
  return *this;
}

Change Change::with(const Change& more) const {
  Change both = *this;
  for (const Edit& edit : more.edits) {
    std::erase_if(both.edits, [&](const Edit& old) {
      // A list of resources sets only those that it names.
      const bool adds_up = edit.is_line() || edit.value_text().find('=') != npos;
      return adds_up ? old == edit : old.full_key() == edit.full_key();
    });
    both.edits.push_back(edit);
  }
  return both;
}

bool Change::includes(const Change& part) const {
  return std::ranges::all_of(
      part.edits, [this](const Edit& edit) { return std::ranges::count(edits, edit) > 0; });
}

Names Change::texts() const {
  Names all;
  for (const Edit& edit : edits) all.push_back(edit.text());
  return all;
}

Names Change::flags() const {
  Names all;
  for (const Edit& edit : edits) {
    const bool has_own_flag = edit.is_line() || edit.of == EditOf::placement ||
                              edit.of == EditOf::users || edit.of == EditOf::run;
    all.push_back(has_own_flag ? "--" + edit.key : "--set");
    all.push_back(has_own_flag ? edit.value_text() : edit.text());
  }
  return all;
}

std::string Change::words() const {
  Names parts;
  for (const Edit& edit : edits) {
    parts.push_back(edit.of == EditOf::placement  ? edit.value_text()
                    : edit.of == EditOf::backfill ? "backfill " + edit.value_text()
                                                  : edit.text());
  }
  return join(parts, " ");
}

Change parse_change(std::string_view text) {
  Change change;
  for (const std::string& piece : split(text, ';')) {
    if (!trim(piece).empty())
      change.edits.push_back(kind_of_line(piece) ? Edit::added(piece) : parse_edit(piece));
  }
  if (change.empty()) throw UsageError("--try needs a value");
  return change;
}

Names split_values(std::string_view text) {
  Names values = {""};
  int depth = 0;
  for (const char letter : text) {
    if (letter == '[') ++depth;
    if (letter == ']') --depth;
    if (letter == ',' && depth == 0 && !values.back().ends_with('\\')) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  return values;
}

}  // namespace sjp
