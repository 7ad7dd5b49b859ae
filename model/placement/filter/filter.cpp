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

bool is_of_another_account(const JobFacts& job) {
  const auto is_its_own = [&](const std::string& name) {
    return equal_ignoring_case(name, job.account);
  };
  return !job.policy.only_accounts.empty() &&
         std::ranges::none_of(job.policy.only_accounts, is_its_own);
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
    {Decline::account, is_of_another_account},
});

struct NamedFilter {
  std::string_view name;
  PartitionFilter* bar = nullptr;
  bool is_of_access = false;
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
    {"max-time", bar_by_max_time, true},
    {"node-count", bar_by_node_count, true},
    {"group", bar_by_group, true},
    {"account", bar_by_account, true},
    {"qos", bar_by_qos, true},
    {"association", bar_by_association, true},
    {"qos-limits", bar_by_qos_limits, true},
    {"alike", bar_unlike_home},
    {"unasked", bar_unasked},
    // Last, so that a partition which only this one bars is known to do once it is back.
    {"state", bar_by_state, true},
});

}  // namespace

Decline decline_of(const JobFacts& job, std::initializer_list<Decline> only) {
  for (const auto& [decline, stops] : job_filters) {
    if ((only.size() == 0 || std::ranges::count(only, decline) > 0) && stops(job)) return decline;
  }
  return Decline::none;
}

Bar bar_of(const Candidacy& candidacy, Filters filters) {
  for (const NamedFilter& filter : partition_filters) {
    if (filters == Filters::of_access && !filter.is_of_access) continue;
    if (const std::string_view reason = filter.bar(candidacy); !reason.empty())
      return {filter.name, reason};
  }
  return {};
}

}  // namespace sjp
