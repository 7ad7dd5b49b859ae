// Letting jobs share the nodes of a partition that gives each job, or each user, whole ones.
#include "model/util/strings.hpp"
#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/change/conf_text.hpp"

namespace sjp {

void propose_sharing(const SiteToday& site, AdviceCandidates& all) {
  Change change;
  Names names;
  for (const Partition* const partition : site.partitions_with(lack_of_room())) {
    if (partition->over_subscribe != OverSubscribe::exclusive && !partition->exclusive_user)
      continue;
    names.push_back(partition->name);
    // Slurm has had several keys for it, and each that the site uses must go.
    const ConfPairs pairs = partition_pairs(site.conf, partition->name);
    for (const char* const key : {"OverSubscribe", "Shared", "ExclusiveUser", "Exclusive"}) {
      const std::string value = lower_case(value_in(pairs, key).value_or(""));
      if (contains({"exclusive", "node", "user"}, value) ||
          (partition->exclusive_user && key == std::string_view("ExclusiveUser") && !value.empty()))
        change += {{EditOf::partition, key, "NO", partition->name}};
    }
  }
  if (names.empty()) return;
  all.push_back({.name = "sharing",
                 .title = "Let jobs share the nodes of " + join(names, ", "),
                 .burden = Burden::default_for_users,
                 .change = std::move(change),
                 .notes = {"Tell the users first: a job that needs a whole node must then ask for "
                           "it with --exclusive. The trace cannot tell which jobs do."}});
}

}  // namespace sjp
