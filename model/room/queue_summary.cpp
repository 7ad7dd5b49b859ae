#include "model/room/queue_summary.hpp"

#include <algorithm>
#include <numeric>

#include "model/room/free_resources.hpp"
#include "model/room/job_mix.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {

namespace {

/// In order of node, by counting.
std::vector<Booking> bookings_of(const std::vector<PlannedStart>& plans, const Cluster& cluster) {
  if (plans.empty()) return {};
  std::vector<std::uint32_t> next(cluster.nodes.size() + 1);
  for (const PlannedStart& plan : plans) ++next[plan.node + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Booking> bookings(plans.size());
  for (const PlannedStart& plan : plans) {
    bookings[next[plan.node]++] = {.node = plan.node,
                                   .priority = std::min(plan.priority, Booking::reserved - 1),
                                   .from = plan.start_at,
                                   .held = cluster.nodes[plan.node].capacity};
  }
  return bookings;
}

bool has_the_same_jobs(const Queue& one, const Queue& other) {
  bool is_same = one.jobs.size() == other.jobs.size();
  if (is_same)
    one.jobs.for_each_change_to(other.jobs, [&](const Job*, const Job*) { is_same = false; });
  return is_same;
}

/// `known` has the jobs of `before`.
std::vector<Submitted> count_submitted(const std::vector<Submitted>& known, const Queue& before,
                                       const Queue& after, const Site& site) {
  if (site.settings.limits.mode != LimitsMode::flex) return {};
  Names capping;
  for (const Qos& qos : site.accounting.qos) {
    if (qos.limits.caps_submissions()) capping.push_back(qos.name);
  }
  if (capping.empty()) return {};
  std::vector<Submitted> all = known;
  const auto count = [&](const Job* job, std::int32_t sign) {
    if (job == nullptr || job->state == JobState::ended) return;
    const Request& request = job->detail->request;
    const bool is_lent = is_on_loan(*job);
    const std::string& qos = is_lent ? job->detail->mark.qos->own : request.qos;
    if (!contains(capping, qos)) return;
    const auto whose = [](const Submitted& one) { return std::tie(one.uid, one.account, one.qos); };
    const auto owner = std::tie(request.uid, request.account, qos);
    auto own = std::ranges::lower_bound(all, owner, std::less(), whose);
    if (own == all.end() || whose(*own) != owner)
      own = all.insert(own, {qos, request.account, request.uid});
    own->jobs += sign * job->detail->job_count();
    own->on_loan += is_lent ? sign : 0;
  };
  before.jobs.for_each_change_to(after.jobs, [&](const Job* was, const Job* is) {
    count(was, -1);
    count(is, 1);
  });
  std::erase_if(all, [](const Submitted& one) { return one.jobs == 0; });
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
  static const QueueSummary none{.queue = std::make_shared<const Queue>()};
  const QueueSummary& known = previous != nullptr ? *previous : none;
  QueueSummary summary{.cluster = snapshot.cluster,
                       .accounting = snapshot.accounting,
                       .queue = snapshot.queue,
                       .running = running_jobs(known.running, *known.queue, queue, site, learning)};
  if (learning.busy_until) summary.busy_until.resize(site.cluster.nodes.size());
  for (const auto& [node, at] : summary.running.ends) summary.busy_until[node] = at;
  summary.cap_use = uses_near_caps(summary.running, site);
  for (const Job& job : queue.jobs.waiting()) {
    if (job.detail->request.nodelist.empty()) continue;
    if (const auto claim = claim_of(job, site)) summary.claims.emplace_back(&job, *claim);
  }
  summary.submitted = count_submitted(known.submitted, *known.queue, queue, site);
  if (learning.shapes) summary.shapes = learn_shapes(queue, site.cluster);
  if (learning.width) {
    summary.wide_share =
        has_the_same_jobs(*known.queue, queue) ? known.wide_share : wide_share(queue, site.cluster);
  }
  summary.plans = bookings_of(queue.plans, site.cluster);
  return summary;
}

}  // namespace sjp
