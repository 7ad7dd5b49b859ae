// Whether a partition is one to choose from, and has nodes for the job.
#include <algorithm>

#include "model/placement/filter/filter.hpp"
#include "model/util/strings.hpp"

namespace sjp {

std::string_view bar_unmanaged(const Candidacy& it) {
  return it.job.site.partitions[it.index].managed ? "" : "it is not managed";
}

std::string_view bar_unnamed(const Candidacy& it) {
  const Names& named = it.job.request.partitions;
  const bool follows = it.job.site.settings.policy.user_partitions == UserChoice::follow;
  if (follows && !named.empty() && !contains(named, it.partition.name))
    return "the user did not name it";
  return {};
}

std::string_view bar_without_nodelist(const Candidacy& it) {
  if (std::ranges::includes(it.partition.nodes, it.job.required)) return {};
  return "it does not hold the nodes asked for";
}

std::string_view bar_too_small(const Candidacy& it) {
  return it.cpus > 0 ? ""
         : it.job.size.max_nodes > 1 && it.job.gets_only_partitions
             ? "its nodes together are too small"
             : "no node of it is big enough";
}

std::string_view bar_gpu_only(const Candidacy& it) {
  const Site& site = it.job.site;
  const auto has_gpus = [&](const NodeKind& kind) {
    return site.cluster.nodes[kind.example].capacity.gpus > 0;
  };
  if (it.standing == Standing::foreign && it.alternative == nullptr && it.job.request.gpus == 0 &&
      site.settings.topology.exclude_gpu_nodes &&
      std::ranges::all_of(site.partitions[it.index].kinds, has_gpus)) {
    return "it has only GPU nodes";
  }
  return {};
}

}  // namespace sjp
