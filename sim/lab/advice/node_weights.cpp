// Weights that fill the plainest nodes first, and so keep the scarce ones free.
#include <ranges>

#include "model/slurm/hostlist.hpp"
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/advice/sizes.hpp"

namespace sjp {

void propose_node_weights(const SiteToday& site, AdviceCandidates& all) {
  const Cluster& cluster = site.today.conf.cluster;
  std::vector<std::vector<NodeIndex>> kinds =
      kinds_among(std::views::iota(NodeIndex{0}, static_cast<NodeIndex>(cluster.nodes.size())),
                  [&](NodeIndex node) { return cluster.nodes[node].capacity; });
  // Weights that a site has set may have reasons that no trace shows.
  const bool has_weights = std::ranges::adjacent_find(cluster.nodes, std::not_equal_to(),
                                                      &Node::weight) != cluster.nodes.end();
  if (!site.lacks_room() || kinds.size() < 2 || has_weights) return;
  std::ranges::stable_sort(kinds, {}, [&](const std::vector<NodeIndex>& nodes) {
    const Tres& has = cluster.nodes[nodes[0]].capacity;
    return std::tuple(has.gpus, has.mem_mb, has.cpus);
  });
  AdviceCandidate candidate = {.name = "node-weights",
                               .title = "Fill the smallest nodes first, and those with GPUs last"};
  if (cluster.capacity().gpus == 0) candidate.title = "Fill the nodes with the least memory first";
  for (std::size_t rank = 0; rank < kinds.size(); ++rank) {
    Names names;
    for (const NodeIndex node : kinds[rank]) names.push_back(cluster.nodes[node].name);
    candidate.change.edits.push_back(
        {EditOf::node, "Weight", std::to_string(10 * (rank + 1)), compress_hostlist(names)});
  }
  all.push_back(std::move(candidate));
}

}  // namespace sjp
