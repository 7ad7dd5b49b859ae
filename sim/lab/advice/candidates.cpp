#include "sim/lab/advice/candidates.hpp"

#include <algorithm>

namespace sjp {
namespace {

double sum_over(const Causes& causes, const ByCause& wait_s) {
  double sum_s = 0;
  for (const Cause cause : causes) sum_s += wait_s[cause];
  return sum_s;
}

}  // namespace

Causes lack_of_room() {
  using enum Cause;
  return {reserved, partition, memory, gpus, fragmented, full, outage, constraint};
}

double SiteToday::share_of(const Causes& causes) const {
  return why.wait_s.total() > 0 ? sum_over(causes, why.wait_s) / why.wait_s.total() : 0;
}

Names SiteToday::suffering(Grouping grouping, const Causes& causes) const {
  auto rows = ranked(why.by.at(std::string(to_string(grouping))));
  std::ranges::stable_sort(rows, std::greater{},
                           [&](const auto& row) { return sum_over(causes, row.second); });
  Names names;
  for (const auto& [name, wait_s] : rows) {
    if (sum_over(causes, wait_s) >= 0.01 * why.wait_s.total()) names.push_back(name);
  }
  return names;
}

std::vector<const Partition*> SiteToday::partitions_with(const Causes& causes) const {
  const Cluster& cluster = today.conf.cluster;
  std::vector<const Partition*> partitions;
  for (const std::string& name : suffering(Grouping::partition, causes)) {
    const auto at = cluster.find_partition(name);
    if (at && !today.replaces_machine && !cluster.partitions[*at].nodes.empty())
      partitions.push_back(&cluster.partitions[*at]);
  }
  return partitions;
}

AdviceCandidates candidates_for(const SiteToday& site) {
  AdviceCandidates all;
  for (const auto propose : {propose_backfill, propose_priorities, propose_defaults,
                             propose_sharing, propose_node_weights, propose_caps, propose_overflow,
                             propose_listing, propose_sjp, propose_to_users, propose_hardware})
    propose(site, all);
  return all;
}

}  // namespace sjp
