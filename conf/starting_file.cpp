#include "conf/starting_file.hpp"

#include <fmt/core.h>

#include "conf/settings_file.hpp"
#include "conf/settings_keys.hpp"
#include "model/placement/filter/filter.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Nodes with this many times the memory per CPU are likely to be kept for the jobs that need it.
constexpr double fatter = 1.5;

Tres capacity_of(const Cluster& cluster, const Partition& partition) {
  Tres capacity;
  for (const NodeIndex node : partition.nodes) capacity += cluster.nodes[node].capacity;
  return capacity;
}

std::string_view why_left_out(const Cluster& cluster, const Partition& partition) {
  if (partition.nodes.empty()) return "without nodes";
  if (equal_ignoring_case(partition.name, "interactive")) return "for interactive work";
  return special_use_of(cluster, partition);
}

std::string_view why_no_alternative(const Cluster& cluster, const Partition& home,
                                    const Partition& other) {
  const auto access = [](const Partition& it) {
    return std::tie(it.allow_groups, it.allow_accounts, it.deny_accounts, it.allow_qos, it.deny_qos,
                    it.gated);
  };
  const Tres own = capacity_of(cluster, home);
  const Tres theirs = capacity_of(cluster, other);
  if ((own.gpus > 0) != (theirs.gpus > 0)) return "only one of the two has GPUs";
  if (const std::string_view unlike = how_unlike(cluster, home, other); !unlike.empty())
    return unlike;
  if (mb_per_cpu(theirs) > fatter * mb_per_cpu(own))
    return "it has more memory, which may be kept for the jobs that need it";
  if (mb_per_cpu(own) > fatter * mb_per_cpu(theirs)) return "it has less memory";
  if (access(home) != access(other)) return "it is open to other users";
  if (home.qos != other.qos) return "it has another QOS";
  if (home.max_time_s != other.max_time_s) return "it has another MaxTime";
  return home.min_nodes != other.min_nodes || home.max_nodes != other.max_nodes
             ? "it is for jobs of another size"
             : "";
}

std::string table_of(const Alternative& alternative, const std::string& prefix) {
  std::string text = prefix + "[[topology.alternatives]]\n";
  for (const std::string& term : toml_terms(alternative))
    text += fmt::format("{}{}\n", prefix, term);
  return text;
}

/// Those from the default partition that are not declared are shown as comments.
std::string alternatives_from(const Cluster& cluster, const Partition& home) {
  Alternative alike{.from = {home.name}};
  std::string others;
  for (const Partition& other : cluster.partitions) {
    if (&other == &home || !why_left_out(cluster, other).empty() ||
        std::ranges::includes(home.nodes, other.nodes))
      continue;
    const std::string_view why = why_no_alternative(cluster, home, other);
    if (why.empty()) alike.to.push_back(other.name);
    if (why.empty() || !home.is_default) continue;
    others += fmt::format(
        "\n# {} is not offered to the jobs of {}: {}. To lend it while it is mostly idle:\n{}",
        printable(other.name), printable(home.name), why,
        table_of(
            {.from = {home.name}, .to = {other.name}, .max_time_s = 12 * hour_s, .keep_free = 0.5},
            "#"));
  }
  if (alike.to.empty()) return others;
  return "\n# These treat jobs alike.\n" + table_of(alike, "") + others;
}

/// The keys of one section that differ from their defaults.
std::string changed_keys(Settings settings, std::string_view section) {
  Settings defaults;
  const std::vector<SettingsKey> usual = keys_of(defaults);
  const std::vector<SettingsKey> keys = keys_of(settings);
  std::string text;
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (keys[at].section() == section && keys[at].value_text() != usual[at].value_text())
      text += fmt::format("{} = {}\n", keys[at].last_part(), keys[at].value_text());
  }
  return text;
}

}  // namespace

std::string starting_file(const Cluster& cluster, const GeneralSettings& general) {
  Settings settings = recommended({.general = general});
  settings.general.mode = Mode::observe;
  settings.general.mark_in_observe = settings.topology.only_alternatives = true;

  std::string partitions;
  std::string alternatives;
  for (const Partition& partition : cluster.partitions) {
    if (const std::string_view why = why_left_out(cluster, partition); !why.empty()) {
      settings.topology.exclude_partitions.push_back(partition.name);
      partitions +=
          fmt::format("# {} is left out, since it is {}.\n", printable(partition.name), why);
      continue;
    }
    const Tres capacity = capacity_of(cluster, partition);
    partitions +=
        fmt::format("# {} is taken in: {}, {:.1f} GB a CPU{}.\n", printable(partition.name),
                    counted(std::ssize(partition.nodes), "node"), mb_per_cpu(capacity) / 1024,
                    capacity.gpus > 0 ? ", " + counted(capacity.gpus, "GPU") : "");
    alternatives += alternatives_from(cluster, partition);
  }
  return fmt::format(
      R"(# A starting point for the cluster {}; sjp.toml(5) has every key. sjp cannot read your submit
# script, so check that each alternative below is one that your own rule would allow.

[general]
mode = "observe"
{}
[policy]
{}#only_accounts = []

[topology]
{}{}{})",
      printable(cluster.name), changed_keys(settings, "general"), changed_keys(settings, "policy"),
      partitions, changed_keys(settings, "topology"), alternatives);
}

}  // namespace sjp
