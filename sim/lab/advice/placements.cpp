// Where jobs go: listing more partitions, which needs no software, and what sjp can do.
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/experiments/search.hpp"

namespace sjp {

void propose_placements(const Evidence& site, Proposals& all) {
  const bool has_sjp = site.today.placement == PlacementKind::packer;
  const auto propose = [&all](AdviceKind kind, std::string title, Names assignments) {
    all.push_back({.kind = kind,
                   .title = std::move(title),
                   .knob = "placement",
                   .assignments = std::move(assignments)});
  };
  const bool needs_partitions = site.suffers_from({Cause::partition}) && !has_sjp;
  if (needs_partitions)
    propose(AdviceKind::slurm, "Let each job list every partition that is big enough",
            {"placement=open"});

  const Names flex = {"placement=sjp", "limits.mode=flex"};
  const Names packing = {"placement=sjp",        "policy.gpus=true",    "policy.gres=true",
                         "policy.features=true", "policy.layouts=true", "policy.multi_node=true"};
  const bool is_capped = site.suffers_from({Cause::limit});
  if (is_capped) {
    const Names alone =
        has_sjp ? flex : with(flex, {"pin.enabled=false", "topology.only_alternatives=true"});
    const std::string title = "Have sjp lend idle room to users at their caps";
    propose(AdviceKind::sjp, title, alone);
    propose(AdviceKind::sjp, title + ", until only 5% is idle",
            with(alone, {"limits.min_idle_share=0.05", "limits.headroom=0.05"}));
    propose(AdviceKind::sjp, title + ", and choose each job's node", with(packing, flex));
  }
  if (!site.lacks_room()) return;
  if (site.suffers_from({Cause::partition, Cause::memory, Cause::gpus, Cause::fragmented}))
    propose(AdviceKind::sjp, "Have sjp choose each job's partitions and node", packing);
}

}  // namespace sjp
