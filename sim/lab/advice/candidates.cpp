#include "sim/lab/advice/candidates.hpp"

namespace sjp {

double SiteToday::share_of(std::initializer_list<Cause> causes) const {
  double share = 0;
  for (const Cause cause : causes) share += why.wait_s.share_of(cause);
  return share;
}

bool SiteToday::lacks_room() const {
  using enum Cause;
  return suffers_from({reserved, partition, memory, gpus, fragmented, full, outage, constraint});
}

AdviceCandidates candidates_for(const SiteToday& site) {
  AdviceCandidates all;
  for (const auto propose :
       {propose_backfill, propose_priorities, propose_defaults, propose_node_weights,
        propose_placements, propose_to_users, propose_hardware})
    propose(site, all);
  return all;
}

std::vector<std::vector<NodeIndex>> nodes_by_size(const Cluster& cluster) {
  std::vector<std::vector<NodeIndex>> kinds;
  for (NodeIndex node = 0; node < cluster.nodes.size(); ++node) {
    auto kind = std::ranges::find(kinds, cluster.nodes[node].capacity, [&](const auto& nodes) {
      return cluster.nodes[nodes[0]].capacity;
    });
    if (kind == kinds.end()) kind = kinds.emplace(kinds.end());
    kind->push_back(node);
  }
  return kinds;
}

}  // namespace sjp
