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
                                                           {"allowqos", "qos"},
                                                           {"denyqos", "qos"},
                                                           {"name", "qos"},
                                                           {"preempt", "qos"},
                                                           {"licenses", "licence"}};
  const auto found = kinds.find(lower_case(key));
  return found == kinds.end() ? "" : found->second;
}

}  // namespace

std::string Anonymiser::replace(std::string_view key, std::string_view value) {
  const std::string kind = kind_of(key);
  if (kind.empty()) return std::string(value);
  std::map<std::string, std::string>& known = by_kind_[kind];
  Names names = split(value);
  for (std::string& name : names) {
    // These mean something to Slurm, and nothing about a site.
    if (name == "root" || name == "normal" || name == "ALL") continue;
    const std::string alias = kind + std::to_string(known.size() + 1);
    name = known.try_emplace(kind == "user" ? name : lower_case(name), alias).first->second;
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
