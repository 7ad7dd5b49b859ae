#include "sim/lab/change/conf_text.hpp"

#include <algorithm>

#include "model/slurm/hostlist.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// `is_it` gets the name of each line of that kind.
template <class IsIt>
ConfPairs record_pairs(const SlurmConfText& conf, std::string_view kind, IsIt is_it) {
  ConfPairs pairs;
  for (const SlurmConfText::Line& line : conf.lines) {
    if (slurm_conf::first_key(line.text) != kind) continue;
    const ConfPairs own = slurm_conf::split_pairs(line);
    const bool is_default = own.front().is("DEFAULT");
    if (!is_default && !is_it(own.front().text)) continue;
    for (const slurm_conf::Value& value : std::span(own).subspan(1))
      set_pair(pairs, value.key, value.text);
    if (!is_default) return pairs;
  }
  return {};
}

/// scontrol prints the defaults for GPUs as one list, and words for "no limit" that slurm.conf
/// refuses. It takes `AllocNodes=ALL` for one host of that name.
void restate_for_slurm_conf(ConfPairs& pairs) {
  for (const std::string& one : split(value_in(pairs, "JobDefaults").value_or(""))) {
    if (const std::size_t equals = one.find('='); equals != npos)
      set_pair(pairs, one.substr(0, equals), one.substr(equals + 1));
  }
  std::erase_if(pairs, [](const slurm_conf::Value& value) {
    const std::string key = lower_case(value.key);
    return key == "jobdefaults" || (key == "allocnodes" && value.is("ALL")) ||
           (value.is("NONE") && key != "preemptmode") ||
           (value.is("UNLIMITED") && key.find("memper") != npos);
  });
}

}  // namespace

ConfPairs cluster_pairs(const SlurmConfText& conf) {
  static const Names records = {"nodename", "partitionname", "nodeset", "downnodes", "switchname"};
  ConfPairs pairs;
  for (const SlurmConfText::Line& line : conf.lines) {
    if (contains(records, slurm_conf::first_key(line.text))) continue;
    for (const slurm_conf::Value& value : slurm_conf::split_pairs(line, true))
      set_pair(pairs, value.key, value.text);
  }
  restate_for_slurm_conf(pairs);
  return pairs;
}

ConfPairs partition_pairs(const SlurmConfText& conf, const std::string& partition) {
  ConfPairs pairs = record_pairs(conf, "partitionname",
                                 [&](const std::string& name) { return name == partition; });
  restate_for_slurm_conf(pairs);
  return pairs;
}

ConfPairs node_pairs(const SlurmConfText& conf, const std::string& node) {
  ConfPairs pairs = record_pairs(conf, "nodename", [&](const std::string& range) {
    return contains(try_expand_hostlist(range).value_or(Names()), node);
  });
  // scontrol adds the sockets of each resource, as in `gpu:4(S:0-1)`.
  if (std::optional<std::string> gres = value_in(pairs, "Gres")) {
    for (std::size_t at = gres->find('('); at != npos; at = gres->find('('))
      gres->erase(at, std::min(gres->find(')', at), gres->size()) - at + 1);
    set_pair(pairs, "Gres", *gres);
  }
  return pairs;
}

std::optional<std::string> value_in(const ConfPairs& pairs, std::string_view key) {
  for (const slurm_conf::Value& value : pairs) {
    if (equal_ignoring_case(value.key, key)) return value.text;
  }
  return std::nullopt;
}

void set_pair(ConfPairs& pairs, const std::string& key, const std::string& text) {
  const auto old = std::ranges::find_if(
      pairs, [&](const slurm_conf::Value& value) { return equal_ignoring_case(value.key, key); });
  (old != pairs.end() ? *old : pairs.emplace_back()) = {key, text};
}

void drop_pairs(ConfPairs& pairs, const Names& keys) {
  const Names unwanted = split(lower_case(join(keys)));
  std::erase_if(pairs, [&](const auto& one) { return contains(unwanted, lower_case(one.key)); });
}

std::string conf_line(const ConfPairs& pairs) {
  Names words;
  for (const slurm_conf::Value& value : pairs) words.push_back(slurm_conf::pair_text(value));
  return join(words, " ");
}

}  // namespace sjp
