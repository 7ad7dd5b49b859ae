// Weights that fill the plainest nodes first, and so keep the scarce ones free.
#include <fmt/core.h>

#include "model/slurm/hostlist.hpp"
#include "sim/lab/advice/candidates.hpp"

namespace sjp {

void propose_node_weights(const Evidence& site, Proposals& all) {
  const Cluster& cluster = site.today.conf.cluster;
  std::vector<std::vector<NodeIndex>> kinds = nodes_by_size(cluster);
  // Weights that a site has set may have reasons that no trace shows.
  const bool has_weights = std::ranges::adjacent_find(cluster.nodes, std::not_equal_to(),
                                                      &Node::weight) != cluster.nodes.end();
  if (!site.lacks_room() || kinds.size() < 2 || has_weights) return;
  std::ranges::stable_sort(kinds, {}, [&](const std::vector<NodeIndex>& nodes) {
    const Tres& has = cluster.nodes[nodes[0]].capacity;
    return std::tuple(has.gpus, has.mem_mb, has.cpus);
  });
  Proposal proposal = {.title = "Fill the smallest nodes first, and those with GPUs last",
                       .knob = "node weights"};
  if (cluster.capacity().gpus == 0) proposal.title = "Fill the nodes with the least memory first";
  for (std::size_t rank = 0; rank < kinds.size(); ++rank) {
    Names names;
    for (const NodeIndex node : kinds[rank]) names.push_back(cluster.nodes[node].name);
    proposal.assignments.push_back(
        fmt::format("node.{}.Weight={}", compress_hostlist(names), 10 * (rank + 1)));
  }
  all.push_back(std::move(proposal));
}

}  // namespace sjp
