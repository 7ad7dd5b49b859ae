#include "io/slurm_conf/scontrol.hpp"

#include <algorithm>

#include "io/slurm_conf/keys.hpp"
#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp::slurm_conf {
namespace {

bool is_indented(const Line& line) { return line.text.find_first_of(" \t") == 0; }

bool begins_record(const Line& line) {
  static const Names keys = {"nodename", "partitionname", "switchname"};
  return contains(keys, first_key(line.text));
}

bool is_part_of_config_dump(const Line& line) {
  return line.text.starts_with("Configuration data as of") || line.text.starts_with("BOOT_TIME ");
}

bool matters(Scope scope, const Value& value) {
  const Bearing bearing = bearing_of(scope, value.key);
  return (bearing == Bearing::modelled || bearing == Bearing::unmodelled) && !value.text.empty() &&
         !value.is("(null)") && !value.is("N/A");
}

/// `Key   = any text`, of `show config`.
std::string restate_setting(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == npos) return {};
  const Value value{std::string(trim(line.substr(0, equals))),
                    std::string(trim(line.substr(equals + 1)))};
  return matters(Scope::cluster, value) ? pair_text(value) : "";
}

/// The stamp of `Reason=text [user@2024-03-01T12:00:00]`.
std::optional<Time> reason_stamp(std::string_view record) {
  record.remove_prefix(std::min(record.find(" Reason="), record.size()));
  const std::string_view reason = record.substr(0, record.find(']', record.find('@')));
  return parse_stamp(reason.substr(reason.rfind('@') + 1));
}

std::string restate_record(const Line& record, Scope scope, Time down_by) {
  // People write these, and what they wrote may look like keys.
  const std::size_t free_text = std::min(
      {record.text.find(" Reason="), record.text.find(" Comment="), record.text.find(" Extra=")});
  Names pairs;
  for (Value& value : split_pairs({record.origin, record.text.substr(0, free_text)}, true)) {
    if (value.key == "CPUTot") value.key = "CPUs";
    if (value.key == "AvailableFeatures") value.key = "Features";
    if (scope == Scope::node && value.key == "State") {
      const bool lately = reason_stamp(record.text).value_or(0) > down_by;
      if (lately || !is_unavailable_state(value.text)) continue;
    }
    if (matters(scope, value)) pairs.push_back(pair_text(value));
  }
  return join(pairs, " ");
}

}  // namespace

NamedCounts licenses_in(std::string printed) {
  NamedCounts all;
  std::ranges::replace(printed, '\n', ' ');
  std::string name;
  for (const std::string& word : split(printed, ' ')) {
    const std::string value = word.substr(word.find('=') + 1);
    if (word.starts_with("LicenseName=")) name = value;
    if (!word.starts_with("Total=")) continue;
    auto known = std::ranges::find(all, name, &NamedCount::name);
    if (known == all.end()) known = all.insert(known, {name});
    known->count += parse_number<std::int64_t>(value).value_or(0);
  }
  std::ranges::sort(all);
  return all;
}

bool is_unavailable_state(std::string_view state) {
  return std::ranges::any_of(split(lower_case(state), '+'), [](const std::string& flag) {
    return flag.starts_with("down") || flag.starts_with("drain") || flag.starts_with("fail") ||
           flag.starts_with("future");
  });
}

std::vector<Line> restate_scontrol(const std::vector<Line>& lines, Time down_by) {
  const bool has_config_dump = std::ranges::any_of(lines, is_part_of_config_dump);
  std::vector<Line> restated;
  for (auto line = lines.begin(); line != lines.end();) {
    if (!begins_record(*line)) {
      const bool is_prompt = line->text.find("scontrol ") != npos && line->text.find('=') == npos;
      restated.push_back(
          {line->origin, has_config_dump || is_prompt ? restate_setting(line->text) : line->text});
      ++line;
      continue;
    }
    Line record = *line;
    auto end = line + 1;
    for (; end != lines.end() && is_indented(*end) && !begins_record(*end); ++end) {
      if (!trim(end->text).starts_with('#')) record.text.append(" ").append(end->text);
    }
    const std::string_view before_comment =
        std::string_view(record.text).substr(0, record.text.find('#'));
    const bool is_node = before_comment.find(" CPUTot=") != npos;
    if (is_node || before_comment.find(" TotalCPUs=") != npos) {
      const Scope scope = is_node ? Scope::node : Scope::partition;
      restated.push_back({record.origin, restate_record(record, scope, down_by)});
    } else {
      restated.insert(restated.end(), line, end);
    }
    line = end;
  }
  return restated;
}

}  // namespace sjp::slurm_conf
