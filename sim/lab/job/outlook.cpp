#include "sim/lab/job/outlook.hpp"

#include "model/causes/moment.hpp"
#include "sim/lab/job/sooner.hpp"

namespace sjp {
namespace {

NodeSet nodes_with_room(const QueueState& state, const engine::SizedRequest& demand,
                        const Cluster& cluster) {
  const std::vector<NodeSize> sizes = node_sizes(cluster);
  std::vector<Tres> free(sizes.size());
  std::ranges::transform(sizes, free.begin(), &NodeSize::capacity);
  for (const QueuedJob& job : state.running) {
    for (const NodeAllocation& share : job.shares) free[share.node] -= share.held;
  }
  for (const NodeIndex node : state.out) free[node] = {};
  NodeSet nodes(sizes.size());
  for (const auto& option : demand.options) {
    const Shape& shape = option->shape;
    shape.nodes.for_each([&](NodeIndex node) {
      if (shape.usable_cpus(sizes[node], free[node]) >= (shape.max_nodes == 1 ? shape.cpus : 1))
        nodes.insert(node);
    });
  }
  return nodes;
}

/// The nodes that are out of service, if the job cannot do without them.
std::optional<NodeSet> needed_and_out(const QueueState& state, const engine::SizedRequest& demand,
                                      const Cluster& cluster) {
  const NodeSet out(cluster.nodes.size(), state.out);
  NodeSet lost = nodes_wanted_by(demand, cluster);
  lost &= out;
  const auto can_do_without = [&](const auto& option) {
    NodeSet left = option->shape.nodes;
    left -= out;
    return left.has_at_least(option->expected.nodes) && left.contains_all(option->shape.required);
  };
  return lost.empty() || std::ranges::any_of(demand.options, can_do_without) ? std::nullopt
                                                                             : std::optional(lost);
}

}  // namespace

NodeSet nodes_wanted_by(const engine::SizedRequest& demand, const Cluster& cluster) {
  NodeSet nodes(cluster.nodes.size());
  for (const auto& option : demand.options) nodes |= option->shape.nodes;
  return nodes;
}

bool wants_any_of(const engine::SizedRequest& demand, const NodeSet& nodes) {
  return std::ranges::any_of(demand.options, [&](const auto& option) {
    return option->shape.nodes.any_also_in(nodes, [](NodeIndex) { return true; });
  });
}

std::vector<std::uint32_t> add_outlook(JobAnswer& answer, const Outlook& outlook,
                                       const Cluster& cluster) {
  const QueueState& state = outlook.state;
  const engine::SizedRequest& demand = *state.pending[outlook.job].terms.demand;
  const Time start_at = outlook.usual[outlook.job].at;
  if (answer.why && answer.why->cause == Cause::reserved)
    answer.kept_nodes = names_of(cluster, nodes_with_room(state, demand, cluster));
  if (start_at == never) {
    const std::optional<NodeSet> lost = needed_and_out(state, demand, cluster);
    if (lost && answer.must_act.empty() && answer.why)
      answer.take(obstacle_of_outage(short_hostlist(names_of(cluster, *lost))));
    return {};
  }
  const NodeSet nodes = nodes_wanted_by(demand, cluster);
  std::vector<std::uint32_t> ahead;
  for (std::uint32_t at = 0; at < state.pending.size(); ++at) {
    if (outlook.usual[at].at < start_at && wants_any_of(*state.pending[at].terms.demand, nodes))
      ahead.push_back(at);
  }
  std::ranges::stable_sort(ahead, {}, [&](std::uint32_t at) { return outlook.usual[at].at; });
  answer.jobs_ahead = std::ssize(ahead);
  answer.ahead.clear();
  for (const std::uint32_t at :
       std::span(ahead).first(std::min(ahead.size(), most_jobs_ahead_named)))
    answer.ahead.push_back(outlook.other_job(at));
  return ahead;
}

void add_sooner(JobAnswer& answer, const Outlook& outlook, const Request& request, ForwardRun& runs,
                const RunHistory& history, Effort& effort) {
  constexpr double nearly_all = 0.9;
  const QueuedJob& job = outlook.state.pending[outlook.job];
  // Only a job that the model itself bars can be seen to be let in by a change.
  if (!answer.why || (job.arrival.eligible_at == never && !job.terms.demand->options.empty()))
    return;
  QueueState state = outlook.state;
  state.pending[outlook.job].arrival.eligible_at = std::min(job.arrival.eligible_at, state.now);
  const Seconds run_s = history.chances(job.kind(), state.now).run_s(-1, nearly_all);
  answer.sooner = what_starts_it_sooner(runs,
                                        {.state = state,
                                         .job = outlook.job,
                                         .request = request,
                                         .run_s = 2 * run_s < job.arrival.limit_s ? run_s : 0,
                                         .latest_at = answer.forecast.likely_at},
                                        effort);
}

}  // namespace sjp
