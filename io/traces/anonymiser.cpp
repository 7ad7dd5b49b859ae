#include "io/traces/anonymiser.hpp"

#include <utility>

#include "io/slurm_conf/values.hpp"
#include "io/traces/table/layout.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// What kind of name a column or a key holds; empty for those that are kept.
std::string kind_of(std::string_view key) {
  static const std::map<std::string, std::string> kinds = {{"account", "account"},
                                                           {"allowaccounts", "account"},
                                                           {"denyaccounts", "account"},
                                                           {"par name", "account"},
                                                           {"parentname", "account"},
                                                           {"allowgroups", "group"},
                                                           {"allocnodes", "host"},
                                                           {"clustername", "cluster"},
                                                           {"user", "user"},
                                                           {"reservation", "reservation"},
                                                           {"qos", "qos"},
                                                           {"def qos", "qos"},
                                                           {"defaultqos", "qos"},
                                                           {"allowqos", "qos"},
                                                           {"denyqos", "qos"},
                                                           {"name", "qos"},
                                                           {"preempt", "qos"},
                                                           {"licenses", "licence"}};
  const auto found = kinds.find(lower_case(key));
  return found == kinds.end() ? "" : found->second;
}

}  // namespace

std::string Anonymiser::alias_of(const std::string& kind, const std::string& name) {
  // These mean something to Slurm, and nothing about a site.
  if (name == "root" || name == "normal" || name == "ALL") return name;
  // The QOS for the loans of another is known by its name.
  constexpr std::string_view twin = "flex-";
  if (kind == "qos" && name.starts_with(twin))
    return std::string(twin) + alias_of(kind, name.substr(twin.size()));
  std::map<std::string, std::string>& known = by_kind_[kind];
  const std::string alias = kind + std::to_string(known.size() + 1);
  return known.try_emplace(kind == "user" ? name : lower_case(name), alias).first->second;
}

std::string Anonymiser::replace_licenses(std::string_view value) {
  constexpr std::string_view key = "license/";
  if (lower_case(value).find(key) == npos) return std::string(value);
  Names items = split(value);
  for (std::string& item : items) {
    if (!lower_case(item).starts_with(key)) continue;
    const std::size_t length = std::min(item.find('='), item.size()) - key.size();
    item.replace(key.size(), length, alias_of("licence", item.substr(key.size(), length)));
  }
  return join(items);
}

std::string Anonymiser::replace(std::string_view key, std::string_view value) {
  const std::string kind = kind_of(key);
  if (kind.empty()) return replace_licenses(value);
  Names names = split(value);
  for (std::string& name : names) {
    const std::size_t length = kind == "licence" ? name.find(':') : npos;
    name.replace(0, length, alias_of(kind, name.substr(0, length)));
  }
  return join(names);
}

std::string Anonymiser::table(std::string_view text, bool rows_only) {
  std::string replaced;
  table::Fields fields;
  for (const std::string& line : split(text, '\n')) {
    table::split_plain(line, "|", fields);
    Names values(fields.begin(), fields.end());
    if (!std::exchange(rows_only, true)) {
      columns_ = values;
    } else if (values.size() < columns_.size()) {
      // There is no telling which of its fields are names.
      values.assign(1, "unreadable");
    } else {
      for (std::size_t at = 0; at < columns_.size(); ++at) {
        // `CANCELLED by 1234` names a user too.
        if (columns_[at] == "State") values[at] = fields[at].substr(0, fields[at].find(' '));
        values[at] = replace(columns_[at], values[at]);
      }
    }
    replaced += join(values, "|") + "\n";
  }
  return replaced;
}

std::string Anonymiser::conf_line(const std::string& line) {
  Names pairs;
  for (slurm_conf::Value& value : slurm_conf::split_pairs({"scontrol", line}, true)) {
    value.text = replace(value.key, value.text);
    pairs.push_back(slurm_conf::pair_text(value));
  }
  return join(pairs, " ");
}

}  // namespace sjp
