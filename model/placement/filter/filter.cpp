#include "model/placement/filter/filter.hpp"

#include <algorithm>
#include <array>
#include "model/util/strings.hpp"

namespace sjp {
namespace {

bool narrows_its_nodes(const JobFacts& job) {
  const Request& request = job.request;
  const bool gres_is_counted =
      request.gres.empty() || (job.policy.gres && counts_all(job.gres, request.gres));
  // Which of several QOS a job gets, and so which limits and partitions, is Slurm's to find.
  const bool lists_qos = request.qos.find(',') != std::string::npos;
  // Brackets and counts tie a job's nodes to each other.
  const auto is_understood = [&](const std::string& features) {
    return features.empty() ||
           (job.policy.features && features.find_first_of("[*!") == std::string::npos);
  };
  return lists_qos || !is_understood(request.constraint) || !is_understood(request.prefer) ||
         (request.has_layout && !job.policy.layouts) || request.shapes_node || !gres_is_counted;
}

bool needs_several_nodes(const JobFacts& job) {
  const Request& request = job.request;
  if (job.policy.multi_node) return false;
  return std::max(request.min_nodes, request.max_nodes) > 1 ||
         (request.tasks_per_node > 0 && request.tasks > request.tasks_per_node);
}

struct JobFilter {
  Decline decline;
  bool (*stops)(const JobFacts&);
};

constexpr auto job_filters = std::to_array<JobFilter>({
    // First, since components after the first have no script and would pass for srun.
    {Decline::heterogeneous, [](const JobFacts& job) { return job.request.heterogeneous; }},
    {Decline::not_batch, [](const JobFacts& job) { return !job.request.batch; }},
    {Decline::gpu, [](const JobFacts& job) { return job.request.gpus > 0 && !job.policy.gpus; }},
    {Decline::reservation, [](const JobFacts& job) { return !job.request.reservation.empty(); }},
    {Decline::constraint, narrows_its_nodes},
    {Decline::multi_node, needs_several_nodes},
    {Decline::no_memory,
     [](const JobFacts& job) { return job.request.memory && job.request.memory->mb <= 0; }},
    {Decline::cron, [](const JobFacts& job) { return job.request.cron; }},
    {Decline::account, [](const JobFacts& job) { return !job.policy.takes_account(job.account); }},
});

struct NamedFilter {
  std::string_view name;
  PartitionFilter* bar = nullptr;
};

constexpr auto partition_filters = std::to_array<NamedFilter>({
    {"managed", bar_unmanaged},
    {"named", bar_unnamed},
    {"alternatives", bar_undeclared},
    {"nodelist", bar_without_nodelist},
    {"size", bar_too_small},
    {"same-size", bar_resizing},
    {"same-nodes", bar_other_layout},
    {"prefer", bar_without_preferred},
    {"gpu-only", bar_gpu_only},
    {"max-time", bar_by_max_time},
    {"node-count", bar_by_node_count},
    {"group", bar_by_group},
    {"account", bar_by_account},
    {"qos", bar_by_qos},
    {"association", bar_by_association},
    {"qos-limits", bar_by_qos_limits},
    {"alike", bar_unlike_home},
    {"unasked", bar_unasked},
    // Last, so that a partition which only this one bars is known to do once it is back.
    {"state", bar_by_state},
});

}  // namespace

Decline decline_of(const JobFacts& job) {
  for (const auto& [decline, stops] : job_filters) {
    if (stops(job)) return decline;
  }
  return Decline::none;
}

Bar bar_of(const Candidacy& candidacy) {
  for (const NamedFilter& filter : partition_filters) {
    if (const std::string_view reason = filter.bar(candidacy); !reason.empty())
      return {filter.name, reason};
  }
  return {};
}

}  // namespace sjp
