// Rule `alternatives`: the partitions that the administrator has declared beside the site's answer.
#include <algorithm>

#include "model/placement/filter/filter.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// It goes by where the job would be without us, so that one alternative never leads to the next.
bool leads_to(const Alternative& alternative, const SizedJob& job, const Partition& partition) {
  if (!contains(alternative.to, partition.name)) return false;
  const Cluster& cluster = job.site.cluster;
  const Names& own = job.request.routed_to.empty() ? job.request.partitions : job.request.routed_to;
  if (own.empty()) {
    const auto usual = cluster.default_partition();
    return usual && contains(alternative.from, cluster.partitions[*usual].name);
  }
  return std::ranges::any_of(own,
                             [&](const auto& name) { return contains(alternative.from, name); });
}

std::string_view unmet_condition(const Alternative& alternative, const SizedJob& job) {
  const Memory memory = memory_in(job.site.cluster, job.home(), job.request);
  const double mb_per_cpu = static_cast<double>(memory.mb) *
                            (memory.per_cpu ? 1 : 1.0 * job.size.min_nodes / job.size.cpus);
  if (mb_per_cpu < alternative.min_mem_per_cpu) return "the job is below its min_mem_per_cpu";
  if (mb_per_cpu > alternative.max_mem_per_cpu.value_or(mb_per_cpu))
    return "the job is above its max_mem_per_cpu";
  return job.limit_s > alternative.max_time_s ? "the job is above its max_time" : "";
}

}  // namespace

const Alternative* alternative_for(const SizedJob& job, const Partition& partition) {
  const Alternative* best = nullptr;
  for (const Alternative& one : job.site.settings.topology.alternatives) {
    if (leads_to(one, job, partition) && unmet_condition(one, job).empty() &&
        (best == nullptr || one.keep_free < best->keep_free))
      best = &one;
  }
  return best;
}

std::string_view bar_undeclared(const Candidacy& it) {
  const Settings& settings = it.job.site.settings;
  if (it.standing != Standing::foreign || it.alternative != nullptr ||
      !settings.keeps_to_alternatives())
    return {};
  for (const Alternative& one : settings.topology.alternatives) {
    if (leads_to(one, it.job, it.partition)) return unmet_condition(one, it.job);
  }
  return "it is not declared an alternative to the job's own";
}

}  // namespace sjp
