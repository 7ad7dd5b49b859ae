// What sjp can do: lending, and choosing each job's node.
#include "conf/settings_file.hpp"
#include "conf/settings_keys.hpp"
#include "sim/lab/advice/binding_caps.hpp"
#include "sim/lab/advice/sizes.hpp"

namespace sjp {
namespace {

/// The policy that we recommend.
Change recommended_packing() {
  Settings usual;
  Settings ours = {.policy = recommended().policy};
  const std::vector<SettingsKey> defaults = keys_of(usual);
  const std::vector<SettingsKey> keys = keys_of(ours);
  Change change = {{EditOf::sjp_toml, "pin.enabled", "true"}};
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (keys[at].value_text() != defaults[at].value_text())
      change.edits.push_back({EditOf::sjp_toml, std::string(keys[at].name), keys[at].value_text()});
  }
  return change;
}

/// sjp gives no partition to a job whose user named one, and a trace does not show who did. So its
/// partitions are counted on only where the site's rule is known.
Change turned_on(const Scenario& today) {
  if (today.placement == PlacementKind::packer) return {};
  const bool knows_the_rule = today.placement != PlacementKind::recorded;
  Change change = {
      Edit::placement(PlacementKind::packer),
      {EditOf::sjp_toml, "pin.enabled", "false"},
      {EditOf::sjp_toml, "topology.only_alternatives", knows_the_rule ? "false" : "true"}};
  if (knows_the_rule)
    change += {{EditOf::run, "fallback", std::string(to_string(today.placement))}};
  return change;
}

void propose_lending(const SiteToday& site, AdviceCandidates& all) {
  const Change lending = turned_on(site.today).with({{EditOf::sjp_toml, "limits.mode", "flex"}});
  const auto propose = [&](const std::string& how, Burden burden, const Change& more) {
    all.push_back({.kind = AdviceKind::sjp,
                   .name = "lending",
                   .title = "Have sjp lend idle room to users at their caps" + how,
                   .cures = {Cause::limit},
                   .burden = burden,
                   .change = lending.with(more),
                   .knobs = {"caps"}});
  };
  propose("", Burden::daemon, {});
  propose(", until only 5% is idle", Burden::daemon_with_less_margin,
          {{EditOf::sjp_toml, "limits.min_idle_share", "0.05"},
           {EditOf::sjp_toml, "limits.headroom", "0.05"}});
  if (const std::optional<RepeatedCap> repeat = repeated_cap(site)) {
    propose(", and move " + repeat->cap.words() + " to the jobs' own QOS",
            Burden::daemon_with_less_margin, repeat->change);
  }
}

}  // namespace

void propose_sjp(const SiteToday& site, AdviceCandidates& all) {
  if (site.suffers_from({Cause::limit})) propose_lending(site, all);
  Causes cures = {Cause::partition, Cause::memory, Cause::gpus, Cause::fragmented};
  // The few nodes that some jobs need may be full of jobs that any node could have taken.
  const Cluster& cluster = site.today.conf.cluster;
  const auto size_of = [&cluster](NodeIndex node) { return cluster.nodes[node].capacity; };
  for (const Partition* const partition : site.partitions_with({Cause::full})) {
    if (kinds_among(partition->nodes, size_of).size() > 1 && cures.back() != Cause::full)
      cures.push_back(Cause::full);
  }
  if (!site.suffers_from(cures)) return;
  AdviceCandidate packing = {.kind = AdviceKind::sjp,
                             .name = "packing",
                             .title = site.today.placement == PlacementKind::static_rule
                                          ? "Have sjp choose each job's partitions and node"
                                          : "Have sjp choose each job's node",
                             .cures = cures,
                             .burden = Burden::daemon,
                             .change = turned_on(site.today).with(recommended_packing())};
  all.push_back(packing);
  if (cures.back() != Cause::full) return;
  // The default score spares empty nodes, and this one spares those with much memory.
  packing.change += {{EditOf::sjp_toml, "policy.score", "phi"}};
  all.push_back(std::move(packing));
}

}  // namespace sjp
