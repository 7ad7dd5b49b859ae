#include "apps/sjpd/daemon/request_context.hpp"

#include <array>
#include <cmath>

#include "model/daemon/queue_diff.hpp"
#include "model/room/free_resources.hpp"
#include "model/room/usable_cpus.hpp"
#include "model/util/error.hpp"

namespace sjp {

bool RequestContext::has_data() const {
  return status.snapshot.cluster && status.table.site && status.causes &&
         status.table.site->cluster.nodes.size() == status.snapshot.nodes->size();
}

void RequestContext::require_data() const {
  if (has_data()) return;
  const auto problem = status.problems.find(Part::controller);
  throw Error("sjpd has not read the cluster yet" +
              (problem == status.problems.end() ? "" : ": " + problem->second.text));
}

bool RequestContext::is_private(std::string_view what) const {
  return status.snapshot.cluster && contains(status.snapshot.cluster->private_data, what);
}

bool RequestContext::is_stale() const {
  return !status.table.site || now - status.table.nodes_read_at > settings().pin.max_age_s ||
         now - status.table.queue_read_at > settings().cadence.policy_max_age_s;
}

NodeFigures figures_of(const RequestContext& context, NodeIndex node) {
  constexpr std::array<std::string_view, 3> states = {"up", "asleep", "unavailable"};
  const Cluster& cluster = *context.status.snapshot.cluster;
  const NodeState& state = (*context.status.snapshot.nodes)[node];
  const PolicySettings& policy = context.settings().policy;
  const Tres empty = room_when_empty(cluster, cluster.nodes[node]);
  const Tres free = free_on(context.status.snapshot, context.status.table, node);
  NodeFigures figures{.state = states.at(static_cast<std::size_t>(state.condition)),
                      .capacity = cluster.nodes[node].capacity,
                      .allocated = state.allocated,
                      .withheld = empty,
                      .free = free,
                      .usable_cpus = phi(policy.demand, free),
                      .stranded_cpus = stranded_cpus(free, empty, policy.demand_median)};
  figures.withheld -= state.allocated;
  figures.withheld -= free;
  if (!cluster.counts_memory) figures.free.mem_mb = figures.withheld.mem_mb = 0;
  return figures;
}

std::vector<Names> partitions_by_node(const Cluster& cluster) {
  std::vector<Names> names(cluster.nodes.size());
  for (const Partition& partition : cluster.partitions) {
    for (const NodeIndex node : partition.nodes) names[node].push_back(partition.name);
  }
  return names;
}

std::string_view state_text(JobState state) {
  constexpr std::array<std::string_view, 3> names = {"pending", "running", "ended"};
  return names.at(static_cast<std::size_t>(state));
}

std::string_view reason_text(const Job& job) {
  switch (job.reason) {
    case Reason::none:
      return "not looked at yet";
    case Reason::resources:
      return "no room";
    case Reason::priority:
      return "behind other jobs";
    case Reason::node_unavailable:
      return "its node is not available";
    case Reason::bad_constraints:
      return "no node can meet its request";
    case Reason::user_cpu_cap:
      return "its user's CPU cap";
    case Reason::account_cpu_cap:
      return "its account's CPU cap";
    case Reason::running_cap:
    case Reason::usage_limit:
      return job.reason_name.empty() ? "a usage limit" : job.reason_name;
    case Reason::held:
      return "held";
    case Reason::dependency:
      return job.reason_name == "DependencyNeverSatisfied" ? job.reason_name : "a dependency";
    case Reason::begin_time:
      return "its begin time";
    case Reason::throttle:
      return "its array's throttle";
    case Reason::licenses:
      return "a licence";
    case Reason::other:
      break;
  }
  return job.reason_name.empty() ? "see squeue" : job.reason_name;
}

double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

}  // namespace sjp
