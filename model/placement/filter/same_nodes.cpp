// Where we cannot size a job, or it prefers some nodes, another partition must be as good as home.
#include <algorithm>

#include "model/placement/filter/filter.hpp"

namespace sjp {
namespace {

bool size_turns_on_nodes(const SizedJob& job) {
  const JobSize& size = job.size;
  const bool has_amounts_per_node =
      (size.memory.mb > 0 && !size.memory.per_cpu) || size.gpus > 0 || size.has_gres;
  return job.request.has_layout ||
         (job.gets_only_partitions && size.min_nodes != size.max_nodes && has_amounts_per_node);
}

bool same_layout(const Node& one, const Node& other) {
  return one.capacity.cpus == other.capacity.cpus && one.capacity.gpus == other.capacity.gpus &&
         one.sockets == other.sockets && one.threads_per_core == other.threads_per_core;
}

}  // namespace

std::string_view bar_other_layout(const Candidacy& it) {
  const SizedJob& job = it.job;
  if (it.standing != Standing::foreign || !size_turns_on_nodes(job)) return {};
  const std::vector<Node>& nodes = job.site.cluster.nodes;
  const std::vector<NodeKind>& at_home = job.site.partitions[job.home_index].kinds;
  const std::vector<NodeKind>& here = job.site.partitions[it.index].kinds;
  const auto is_known = [&](const NodeKind& kind) {
    return std::ranges::any_of(at_home, [&](const NodeKind& own) {
      return same_layout(nodes[own.example], nodes[kind.example]);
    });
  };
  // Slurm accepts the job for some kind of node at home, and we cannot tell which.
  const auto is_matched = [&](const NodeKind& own) {
    return std::ranges::any_of(here, [&](const NodeKind& kind) {
      return same_layout(nodes[own.example], nodes[kind.example]) &&
             nodes[kind.example].capacity.covers(nodes[own.example].capacity) &&
             std::ssize(kind.nodes) >=
                 std::min<std::ptrdiff_t>(std::ssize(own.nodes), job.size.max_nodes);
    });
  };
  const bool is_alike =
      it.partition.qos == job.home().qos && job.request.constraint.empty() &&
      job.request.exclude.empty() &&
      it.partition.max_cpus_per_node == job.home().max_cpus_per_node &&
      max_memory(job.site.cluster, it.partition) == max_memory(job.site.cluster, job.home()) &&
      std::ranges::all_of(here, is_known) && std::ranges::all_of(at_home, is_matched);
  return is_alike ? "" : "the job's size turns on its nodes, and these may differ from its own";
}

std::string_view bar_without_preferred(const Candidacy& it) {
  const std::string& prefer = it.job.request.prefer;
  if (it.standing != Standing::foreign || prefer.empty() ||
      it.job.site.nodes_with(prefer).contains_all(it.partition.nodes))
    return {};
  return "some of its nodes lack what the job prefers";
}

}  // namespace sjp
