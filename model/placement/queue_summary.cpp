#include "model/placement/queue_summary.hpp"

#include <algorithm>
#include <map>

#include "model/placement/free_resources.hpp"
#include "model/placement/score/job_mix.hpp"
#include "model/placement/score/score.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {
namespace {

/// Adds up the CPUs in use under each QOS that caps them.
class CapCounter {
 public:
  explicit CapCounter(const Site& site)
      : site_(site), needed_(std::ranges::any_of(site.accounting.qos, has_caps)) {}

  void add(const JobDetail& job) {
    if (!needed_) return;
    const Request& request = job.request;
    const Qos* own = site_.accounting.find_qos(request.qos);
    add_under(own, job);
    if (request.partitions.empty()) return;
    if (const auto index = site_.cluster.find_partition(request.partitions.front())) {
      const Qos* partitions = site_.accounting.find_qos(site_.cluster.partitions[*index].qos);
      if (partitions != own) add_under(partitions, job);
    }
  }

  [[nodiscard]] std::vector<CapUse> uses() const {
    std::vector<CapUse> uses;
    for (const auto& [key, cpus] : cpus_) uses.emplace_back(key).cpus = cpus;
    return uses;
  }

 private:
  static bool has_caps(const Qos& qos) { return qos.cpu_caps != CpuCaps{}; }

  void add_under(const Qos* qos, const JobDetail& job) {
    if (qos == nullptr || !has_caps(*qos)) return;
    std::int32_t cpus = 0;
    for (const NodeAllocation& share : job.shares) cpus += share.held.cpus;
    cpus_[{.qos = qos->name, .uid = job.request.uid}] += cpus;
    if (!job.request.account.empty()) {
      cpus_[{.qos = qos->name, .account = job.request.account}] += cpus;
    }
  }

  const Site& site_;
  bool needed_;
  std::map<CapUse, std::int32_t> cpus_;
};

void add_running(QueueSummary& summary, const JobDetail& job, bool keeps_releases) {
  const Time ends_at = std::min(job.start_at + job.request.time_limit_s.value_or(unlimited), never);
  for (const NodeAllocation& share : job.shares) {
    summary.busy_until[share.node] = std::max(summary.busy_until[share.node], ends_at);
    if (!job.request.reservation.empty()) {
      // Its space goes back to the reservation, not to the cluster.
      summary.in_reservations.emplace_back(job.request.reservation, share);
    } else if (keeps_releases) {
      summary.releases.push_back({.node = share.node, .until = ends_at, .held = share.held});
    }
  }
}

}  // namespace

void sort_releases(std::vector<Hold>& releases) {
  // Of the holds that end at one moment, only the sum matters.
  std::ranges::sort(releases, {},
                    [](const Hold& release) { return std::pair(release.node, release.until); });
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

QueueSummary summarize_queue(const Snapshot& snapshot, const Site& site) {
  QueueSummary summary{
      .cluster = snapshot.cluster, .accounting = snapshot.accounting, .queue = snapshot.queue};
  summary.busy_until.assign(site.cluster.nodes.size(), 0);
  if (site.settings.looks_ahead()) summary.releases.reserve(snapshot.queue->jobs.size());
  CapCounter caps(site);
  for (const Job& job : snapshot.queue->jobs) {
    if (job.state == JobState::running) {
      add_running(summary, *job.detail, site.settings.looks_ahead());
      caps.add(*job.detail);
    } else if (!job.detail->request.nodelist.empty() && !is_gathered(job)) {
      if (const auto claim = claim_of(job, site)) summary.claims.emplace_back(&job, *claim);
    }
  }
  summary.cap_use = caps.uses();
  if (rule_of(site.settings.policy).learns_shapes)
    summary.shapes = learn_shapes(*snapshot.queue, site.cluster);
  if (rule_of(site.settings.policy).learns_width)
    summary.wide_share = wide_share(*snapshot.queue, site.cluster);
  std::vector<PlannedStart> plans = snapshot.queue->plans;
  std::ranges::stable_sort(plans, {}, &PlannedStart::node);
  summary.plans.reserve(plans.size());
  for (const PlannedStart& plan : plans) {
    summary.plans.push_back({.node = plan.node,
                             .priority = std::min(plan.priority, Hold::reserved - 1),
                             .from = plan.start_at,
                             .held = site.cluster.nodes[plan.node].capacity});
  }
  sort_releases(summary.releases);
  return summary;
}

}  // namespace sjp
