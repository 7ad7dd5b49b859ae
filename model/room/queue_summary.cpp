#include "model/room/queue_summary.hpp"

#include <algorithm>
#include <map>

#include "model/room/free_resources.hpp"
#include "model/room/job_mix.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {

namespace {

std::vector<Submitted> count_submitted(const Queue& queue, const Site& site) {
  Names capping;
  for (const Qos& qos : site.accounting.qos) {
    if (qos.limits.caps_submissions()) capping.push_back(qos.name);
  }
  if (site.settings.limits.mode != LimitsMode::flex || capping.empty()) return {};

  std::map<std::tuple<std::uint32_t, std::string_view, std::string_view>, std::pair<int, int>>
      counts;
  for (const Job& job : queue.jobs) {
    const JobDetail& detail = *job.detail;
    const bool is_lent = is_on_loan(job);
    const std::string& qos = is_lent ? detail.mark.qos->own : detail.request.qos;
    if (job.state == JobState::ended || !contains(capping, qos)) continue;
    auto& [jobs, on_loan] = counts[{detail.request.uid, detail.request.account, qos}];
    jobs += detail.job_count();
    on_loan += is_lent ? 1 : 0;
  }
  std::vector<Submitted> all;
  for (const auto& [whose, count] : counts) {
    const auto& [uid, account, qos] = whose;
    all.push_back({std::string(qos), std::string(account), uid, count.first, count.second});
  }
  return all;
}

}  // namespace

bool is_on_loan(const Job& job) {
  const JobDetail& detail = *job.detail;
  return job.state != JobState::ended && detail.mark.qos &&
         detail.request.qos == detail.mark.qos->twin;
}

std::optional<NodeAllocation> claim_of(const Job& job, const Site& site) {
  const Request& request = job.detail->request;
  // A job of a reservation takes from space that is already set aside.
  if (job.state != JobState::pending || request.nodelist.size() != 1 ||
      !request.reservation.empty()) {
    return std::nullopt;
  }
  // One that room alone would not start may stay so for good, and Slurm uses its node meanwhile.
  if (request.held || (job.reason != Reason::none && !lacks_room(job))) return std::nullopt;
  const auto index = site.find_node(request.nodelist.front());
  if (!index) return std::nullopt;
  const Node& node = site.cluster.nodes[*index];
  // What does not fit spills onto other nodes.
  return NodeAllocation{
      .node = *index, .held = least_of(queued_need_on(site.cluster, node, request), node.capacity)};
}

QueueSummary summarize_queue(const Snapshot& snapshot, const Site& site,
                             const QueueSummary* previous, Learning learning) {
  const Queue& queue = *snapshot.queue;
  QueueSummary summary{.cluster = snapshot.cluster,
                       .accounting = snapshot.accounting,
                       .queue = snapshot.queue,
                       .running = previous != nullptr ? running_jobs(previous->running,
                                                                     *previous->queue, queue, site)
                                                      : running_jobs({}, {}, queue, site)};
  summary.busy_until.assign(site.cluster.nodes.size(), 0);
  for (const auto& [node, at] : summary.running.ends) summary.busy_until[node] = at;
  for (const Job& job : queue.jobs) {
    if (job.state != JobState::pending || job.detail->request.nodelist.empty()) continue;
    if (const auto claim = claim_of(job, site)) summary.claims.emplace_back(&job, *claim);
  }
  summary.submitted = count_submitted(queue, site);
  if (learning.shapes) summary.shapes = learn_shapes(queue, site.cluster);
  if (learning.width) summary.wide_share = wide_share(queue, site.cluster);
  std::vector<PlannedStart> plans = queue.plans;
  std::ranges::stable_sort(plans, {}, &PlannedStart::node);
  summary.plans.reserve(plans.size());
  for (const PlannedStart& plan : plans) {
    summary.plans.push_back({.node = plan.node,
                             .priority = std::min(plan.priority, Booking::reserved - 1),
                             .from = plan.start_at,
                             .held = site.cluster.nodes[plan.node].capacity});
  }
  return summary;
}

}  // namespace sjp
