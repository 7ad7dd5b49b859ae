// One more node of each kind.
#include <fmt/core.h>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/candidates.hpp"

namespace sjp {
namespace {

constexpr std::size_t most_kinds = 4;

std::string gres_text(const Cluster& cluster, const Tres& has) {
  Names all;
  std::int32_t untyped_gpus = has.gpus;
  for (std::size_t at = 0; at < cluster.gres.size(); ++at) {
    if (has.gres.at(at) == 0) continue;
    all.push_back(fmt::format("{}:{}", cluster.gres[at], has.gres.at(at)));
    if (cluster.gres[at].starts_with("gpu:")) untyped_gpus -= has.gres.at(at);
  }
  if (untyped_gpus > 0) all.push_back(fmt::format("gpu:{}", untyped_gpus));
  return join(all);
}

std::string line_like(const Cluster& cluster, NodeIndex index) {
  const Node& node = cluster.nodes[index];
  std::string line =
      fmt::format("NodeName={}-new CPUs={} ThreadsPerCore={} RealMemory={} Weight={}", node.name,
                  node.capacity.cpus, node.threads_per_core, node.capacity.mem_mb, node.weight);
  Names partitions;
  for (const Partition& partition : cluster.partitions) {
    if (std::ranges::binary_search(partition.nodes, index)) partitions.push_back(partition.name);
  }
  for (const auto& [key, text] : {std::pair(" Gres=", gres_text(cluster, node.capacity)),
                                  std::pair(" Features=", join(node.features)),
                                  std::pair(" Partitions=", join(partitions))}) {
    if (!text.empty()) line.append(key).append(text);
  }
  return line;
}

}  // namespace

void propose_hardware(const SiteToday& site, AdviceCandidates& all) {
  const Cluster& cluster = site.today.conf.cluster;
  if (!site.lacks_room() || site.today.replaces_machine) return;
  std::vector<std::vector<NodeIndex>> kinds = nodes_by_size(cluster);
  std::ranges::stable_sort(kinds, std::greater{}, [&](const auto& nodes) {
    return std::ssize(nodes) * cluster.nodes[nodes[0]].capacity.cpus;
  });
  kinds.resize(std::min(kinds.size(), most_kinds));
  for (const std::vector<NodeIndex>& nodes : kinds) {
    const Node& node = cluster.nodes[nodes.back()];
    Names has = {counted(node.capacity.cpus, "CPU")};
    if (cluster.counts_memory) has.push_back(grouped(node.capacity.mem_mb / 1024) + " GB");
    if (node.capacity.gpus > 0) has.push_back(counted(node.capacity.gpus, "GPU"));
    all.push_back(
        {.kind = AdviceKind::hardware,
         .title = fmt::format("Buy one more node like {} ({})", node.name, join(has, ", ")),
         .knob = node.name,
         .change = {Edit::added(line_like(cluster, nodes.back()))}});
  }
}

}  // namespace sjp
