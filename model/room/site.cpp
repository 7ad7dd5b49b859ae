#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "model/room/site.hpp"
#include "model/slurm/shape.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

std::vector<NodeKind> kinds_of(const Partition& partition, const Site& site) {
  const bool scores_gpu_nodes =
      !site.settings.topology.exclude_gpu_nodes || site.settings.policy.gpus;
  std::map<std::tuple<int, int, std::int64_t, Gres, int, int, std::uint32_t>, std::size_t>
      positions;
  std::vector<NodeKind> kinds;
  for (const NodeIndex index : partition.nodes) {
    const Node& node = site.cluster.nodes[index];
    const auto [position, is_new] = positions.try_emplace(
        {node.capacity.cpus, node.capacity.gpus, node.capacity.mem_mb, node.capacity.gres,
         node.sockets, node.threads_per_core, node.weight},
        kinds.size());
    if (is_new) {
      kinds.push_back({.example = index, .scored = scores_gpu_nodes || node.capacity.gpus == 0});
    }
    kinds[position->second].nodes.push_back(index);
  }
  return kinds;
}

bool is_included(const Partition& partition, const TopologySettings& topology) {
  const bool listed =
      topology.batch_partitions.empty() || contains(topology.batch_partitions, partition.name);
  const bool interactive = equal_ignoring_case(partition.name, "interactive");
  return listed && !contains(topology.exclude_partitions, partition.name) &&
         !(interactive && topology.exclude_interactive);
}

void describe_partitions(Site& site) {
  site.scored.assign(site.cluster.nodes.size(), 0);
  for (const Partition& partition : site.cluster.partitions) {
    PartitionFacts& facts = site.partitions.emplace_back();
    facts.kinds = kinds_of(partition, site);
    facts.has_special_use = !special_use_of(site.cluster, partition).empty();
    facts.is_included = is_included(partition, site.settings.topology);
    facts.managed = facts.is_included && std::ranges::any_of(facts.kinds, &NodeKind::scored);
    for (const NodeKind& kind : facts.kinds) {
      if (!facts.managed || !kind.scored) continue;
      for (const NodeIndex node : kind.nodes) site.scored[node] = 1;
    }
  }
}

/// On such a cluster Slurm can start a job where we see no room.
std::string_view why_not_to_wait(const Site& site) {
  const Cluster& cluster = site.cluster;
  for (PartitionIndex index = 0; index < cluster.partitions.size(); ++index) {
    const Partition& partition = cluster.partitions[index];
    if (cluster.preempt_type == "qos" || !partition.preempt_mode.empty())
      return "jobs may preempt others, which a pin would keep them from";
    if (site.partitions[index].managed && partition.over_subscribe >= OverSubscribe::yes)
      return "a partition has OverSubscribe, which a pin would defeat";
  }
  return {};
}

std::vector<std::vector<NodeIndex>> nodes_by_features(const Cluster& cluster) {
  std::map<Names, std::vector<NodeIndex>> alike;
  for (NodeIndex node = 0; node < cluster.nodes.size(); ++node) {
    if (!cluster.nodes[node].changes_features) alike[cluster.nodes[node].features].push_back(node);
  }
  std::vector<std::vector<NodeIndex>> groups;
  groups.reserve(alike.size());
  for (auto& [features, nodes] : alike) groups.push_back(std::move(nodes));
  return groups;
}

void make_indexes(Site& site) {
  if (site.settings.policy.features) site.nodes_by_features = nodes_by_features(site.cluster);
  site.nodes_by_name.resize(site.cluster.nodes.size());
  std::iota(site.nodes_by_name.begin(), site.nodes_by_name.end(), 0);
  std::ranges::sort(site.nodes_by_name, {}, [&](NodeIndex node) -> const std::string& {
    return site.cluster.nodes[node].name;
  });

  const std::vector<Association>& all = site.accounting.associations;
  for (std::uint32_t index = 0; index < all.size(); ++index) {
    if (all[index].user.empty()) {
      site.accounts_by_name.push_back(index);
    } else if (all[index].uid) {
      site.associations_by_uid.push_back(index);
    }
  }
  std::ranges::sort(site.associations_by_uid, {},
                    [&](std::uint32_t index) { return std::pair(*all[index].uid, index); });
  std::ranges::sort(site.accounts_by_name, {},
                    [&](std::uint32_t index) -> const std::string& { return all[index].account; });
}

}  // namespace

std::optional<NodeIndex> Site::find_node(std::string_view name) const {
  const auto name_of = [this](NodeIndex node) {
    return std::string_view(cluster.nodes[node].name);
  };
  const auto found = std::ranges::lower_bound(nodes_by_name, name, {}, name_of);
  if (found == nodes_by_name.end() || name_of(*found) != name) return std::nullopt;
  return *found;
}

NodeSet Site::nodes_with(std::string_view constraint) const {
  NodeSet nodes(cluster.nodes.size());
  for (const std::vector<NodeIndex>& alike : nodes_by_features) {
    if (!has_features(cluster.nodes[alike.front()].features, constraint)) continue;
    for (const NodeIndex node : alike) nodes.insert(node);
  }
  return nodes;
}

std::shared_ptr<const Site> make_site(Settings settings, Cluster cluster, Accounting accounting) {
  auto site = std::make_shared<Site>();
  // No job that needs them is placed or lent, so counting them would only cost time.
  if (!settings.policy.gres && settings.limits.mode != LimitsMode::flex) {
    cluster.gres.clear();
    for (Node& node : cluster.nodes) node.capacity.gres = {};
  }
  site->settings = std::move(settings);
  site->cluster = std::move(cluster);
  site->accounting = std::move(accounting);
  describe_partitions(*site);
  site->why_not_to_wait = why_not_to_wait(*site);
  site->ranks_nodes = std::ranges::any_of(site->cluster.nodes, [&](const Node& node) {
    return node.weight != site->cluster.nodes.front().weight || node.capacity.gpus > 0;
  });
  make_indexes(*site);
  return site;
}

}  // namespace sjp
