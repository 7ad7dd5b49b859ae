// Listing more partitions, which needs no software.
#include <fmt/core.h>
#include <algorithm>

#include "model/placement/filter/filter.hpp"
#include "model/room/table.hpp"
#include "model/util/strings.hpp"
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/advice/sizes.hpp"

namespace sjp {
namespace {

/// A job gets there without anybody's choice. One in any other partition was sent there by its
/// owner or by the site's script, for a reason that no trace shows.
bool is_unchosen(const Scenario& today, const Partition& partition) {
  return partition.is_default || today.placement == PlacementKind::static_rule;
}

/// It would neither refuse a job of the first, nor change its terms.
bool can_take_jobs_of(const Cluster& cluster, const Partition& home, const Partition& other) {
  return &other != &home && other.name.find(':') == npos && other.state == PartitionState::up &&
         !std::ranges::includes(home.nodes, other.nodes) &&
         how_unlike(cluster, home, other).empty() && other.qos == home.qos &&
         other.allow_groups == home.allow_groups && other.default_memory == home.default_memory &&
         other.max_memory == home.max_memory &&
         (capacity_of(cluster, other).gpus == 0 || capacity_of(cluster, home).gpus > 0);
}

}  // namespace

void propose_listing(const SiteToday& site, AdviceCandidates& all) {
  const Scenario& today = site.today;
  const Cluster& cluster = today.conf.cluster;
  const auto is_tied = [](const Association& one) { return !one.partition.empty(); };
  if (!site.suffers_from({Cause::partition}) || !today.also_in.empty() ||
      std::ranges::any_of(today.accounting.associations, is_tied))
    return;
  const std::shared_ptr<const Site> managed = make_site(today.settings, cluster, {});
  Names rules;
  Names titles;
  for (const Partition& home : cluster.partitions) {
    if (!is_unchosen(today, home) || home.name.find(':') != npos) continue;
    Names others;
    for (PartitionIndex at = 0; at < cluster.partitions.size(); ++at) {
      const Partition& other = cluster.partitions[at];
      if (!today.is_open(*managed, at) || !can_take_jobs_of(cluster, home, other)) continue;
      others.push_back(other.name);
      rules.push_back(home.name + ":" + other.name);
    }
    if (!others.empty())
      titles.push_back("Let the jobs of " + home.name + " also list " + join(others, ", "));
  }
  if (rules.empty()) return;
  Change change = {{EditOf::run, "also-in", join(rules)}};
  if (cluster.enforce_part_limits == EnforcePartLimits::all)
    change += {{EditOf::slurm_conf, "EnforcePartLimits", "ANY"}};
  all.push_back({.name = "listing",
                 .title = titles.size() == 1
                              ? titles[0]
                              : "Let each job list every partition that is big enough",
                 .cures = {Cause::partition},
                 .burden = Burden::submit_script,
                 .change = std::move(change)});
}

Names remarks_on_listing(const SiteToday& site) {
  for (const Partition* const home : site.partitions_with({Cause::partition})) {
    if (is_unchosen(site.today, *home)) continue;
    return {fmt::format(
        "The trace cannot tell why jobs were sent to {0}, so moving them is not counted as a gain. "
        "If they may run elsewhere, --try also-in={0}:PARTITION shows what that would save.",
        home->name)};
  }
  return {};
}

}  // namespace sjp
