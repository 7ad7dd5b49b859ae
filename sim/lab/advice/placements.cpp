// Where jobs go: listing more partitions, which needs no software, and what sjp can do.
#include "conf/settings_file.hpp"
#include "conf/settings_keys.hpp"
#include "sim/lab/advice/candidates.hpp"

namespace sjp {

namespace {

/// sjp, with the policy that we recommend.
Change recommended_packing() {
  Settings usual;
  Settings ours = {.policy = recommended().policy};
  const std::vector<SettingsKey> defaults = keys_of(usual);
  const std::vector<SettingsKey> keys = keys_of(ours);
  Change change = {Edit::placement(PlacementKind::packer)};
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (keys[at].value_text() != defaults[at].value_text())
      change.edits.push_back({EditOf::sjp_toml, std::string(keys[at].name), keys[at].value_text()});
  }
  return change;
}

}  // namespace

void propose_placements(const SiteToday& site, AdviceCandidates& all) {
  const bool has_sjp = site.today.placement == PlacementKind::packer;
  const auto propose = [&all](AdviceKind kind, std::string title, Change change) {
    all.push_back({.kind = kind,
                   .title = std::move(title),
                   .knob = "placement",
                   .change = std::move(change)});
  };
  const bool needs_partitions = site.suffers_from({Cause::partition}) && !has_sjp;
  if (needs_partitions)
    propose(AdviceKind::slurm, "Let each job list every partition that is big enough",
            {Edit::placement(PlacementKind::open)});

  const Change packing = recommended_packing();
  if (site.suffers_from({Cause::limit})) {
    const Change lending = {Edit::placement(PlacementKind::packer),
                            {EditOf::sjp_toml, "limits.mode", "flex"}};
    const Change no_packing = {{EditOf::sjp_toml, "pin.enabled", "false"},
                               {EditOf::sjp_toml, "topology.only_alternatives", "true"}};
    const Change alone = has_sjp ? lending : lending.with(no_packing);
    const std::string title = "Have sjp lend idle room to users at their caps";
    propose(AdviceKind::sjp, title, alone);
    propose(AdviceKind::sjp, title + ", until only 5% is idle",
            alone.with({{EditOf::sjp_toml, "limits.min_idle_share", "0.05"},
                        {EditOf::sjp_toml, "limits.headroom", "0.05"}}));
    propose(AdviceKind::sjp, title + ", and choose each job's node", packing.with(lending));
  }
  if (!site.lacks_room()) return;
  if (site.suffers_from({Cause::partition, Cause::memory, Cause::gpus, Cause::fragmented}))
    propose(AdviceKind::sjp, "Have sjp choose each job's partitions and node", packing);
}

}  // namespace sjp
