// One more node, for a partition that is short.
#include <fmt/core.h>
#include <algorithm>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/advice/sizes.hpp"
#include "sim/lab/change/conf_text.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_kinds = 4;

Names partitions_of(const Cluster& cluster, NodeIndex node) {
  Names names;
  for (const Partition& partition : cluster.partitions) {
    if (std::ranges::binary_search(partition.nodes, node)) names.push_back(partition.name);
  }
  return names;
}

std::string line_like(const SiteToday& site, NodeIndex node) {
  const Cluster& cluster = site.today.conf.cluster;
  ConfPairs pairs = node_pairs(site.conf, cluster.nodes[node].name);
  drop_pairs(pairs, {"NodeAddr", "NodeHostname", "BcastAddr", "Port", "State", "Reason"});
  std::erase_if(pairs, [](const slurm_conf::Value& value) {
    return value.text == "0" || (value.key == "Boards" && value.text == "1");
  });
  pairs.insert(pairs.begin(), {"NodeName", cluster.nodes[node].name + "-new"});
  set_pair(pairs, "Partitions", join(partitions_of(cluster, node)));
  return conf_line(pairs);
}

/// A node of each kind. Those that make up most of a partition with much waiting come first.
std::vector<NodeIndex> models_to_buy(const SiteToday& site) {
  const Cluster& cluster = site.today.conf.cluster;
  const auto trait = [&](NodeIndex node) {
    return std::tuple(cluster.nodes[node].capacity, cluster.nodes[node].features);
  };
  std::vector<std::pair<std::size_t, NodeIndex>> ranked_models;
  for (const Partition* const partition : site.partitions_with(lack_of_room())) {
    auto kinds = kinds_among(partition->nodes, trait);
    std::ranges::stable_sort(kinds, std::greater{}, &std::vector<NodeIndex>::size);
    // Jobs that wait for a feature wait for a rare one.
    if (site.why.by.at("partition").at(partition->name).largest() == Cause::constraint)
      std::ranges::reverse(kinds);
    for (std::size_t rank = 0; rank < kinds.size(); ++rank)
      ranked_models.emplace_back(rank, kinds[rank].back());
  }
  std::ranges::stable_sort(ranked_models, {}, [](const auto& one) { return one.first; });
  std::vector<NodeIndex> models;
  for (const auto& [rank, node] : ranked_models) {
    if (models.size() < most_kinds && std::ranges::count(models, node) == 0) models.push_back(node);
  }
  return models;
}

}  // namespace

void propose_hardware(const SiteToday& site, AdviceCandidates& all) {
  const Cluster& cluster = site.today.conf.cluster;
  if (!site.lacks_room()) return;
  for (const NodeIndex model : models_to_buy(site)) {
    const Node& node = cluster.nodes[model];
    Names has = {counted(node.capacity.cpus, "CPU")};
    if (cluster.counts_memory) has.push_back(grouped(node.capacity.mem_mb / 1024) + " GB");
    if (node.capacity.gpus > 0) has.push_back(counted(node.capacity.gpus, "GPU"));
    all.push_back({.kind = AdviceKind::hardware,
                   .name = "node",
                   .title = fmt::format("Buy one more node like {} ({}) for {}", node.name,
                                        join(has, ", "), join(partitions_of(cluster, model), ", ")),
                   .change = {Edit::added(line_like(site, model))},
                   .notes = {fmt::format(
                       "Set the node up as {} is, also in any gres.conf and "
                       "topology.conf. After these steps, start its slurmd and restart the others.",
                       node.name)}});
  }
}

}  // namespace sjp
