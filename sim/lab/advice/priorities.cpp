// The weights of age and size. Those of fair-share, QOS and partition say who should come first,
// which no wait can show to be wrong.
#include <cmath>

#include "sim/lab/advice/candidates.hpp"

namespace sjp {

void propose_priorities(const SiteToday& site, AdviceCandidates& all) {
  if (!site.lacks_room()) return;
  const PriorityPolicy& policy = site.today.conf.priority;
  const auto weight = [](const char* key, double value) {
    constexpr double most = 1e9;
    return Edit{EditOf::slurm_conf, key, std::to_string(std::llround(std::min(value, most)))};
  };
  if (!policy.multifactor) return;
  const double scale = std::max({policy.weight_age, policy.weight_fairshare, 1000.0});
  all.push_back({.name = "age",
                 .title = "Give more priority to jobs that have waited long",
                 .change = {weight("PriorityWeightAge", std::max(4 * policy.weight_age, scale))}});
  all.push_back({.name = "age",
                 .title = "Give less priority for the time that a job has waited",
                 .change = {weight("PriorityWeightAge", policy.weight_age / 4)}});
  all.push_back({.name = "size",
                 .title = "Give no priority for a job's size",
                 .change = {weight("PriorityWeightJobSize", 0)}});
  // The factor is a share of the whole cluster, so it needs a large weight to tell jobs apart.
  all.push_back({.name = "size",
                 .title = "Give more priority to small jobs",
                 .change = {weight("PriorityWeightJobSize", 10 * scale),
                            {EditOf::slurm_conf, "PriorityFavorSmall", "YES"}}});
}

}  // namespace sjp
