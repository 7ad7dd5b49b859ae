#include "model/lending/limit_help.hpp"

#include <algorithm>
#include "model/placement/filter/filter.hpp"
#include "model/room/free_resources.hpp"
#include "model/room/usable_cpus.hpp"
#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"

namespace sjp {

bool is_held_by_cap(const Job& job) {
  return job.state == JobState::pending &&
         (job.reason == Reason::user_cpu_cap || job.reason == Reason::account_cpu_cap ||
          job.reason == Reason::running_cap);
}

bool has_own_caps(const Site& site, const Partition& partition) {
  const Qos* qos = site.accounting.find_qos(partition.qos);
  const auto is_on_many = [](const TresLimit& limit) {
    return limit.scope == TresLimit::Scope::user || limit.scope == TresLimit::Scope::account;
  };
  return qos != nullptr &&
         (qos->cpu_caps != CpuCaps{} || qos->limits.jobs_per_user != no_cap ||
          qos->jobs_per_account != no_cap || std::ranges::any_of(qos->limits.others, is_on_many));
}

std::vector<const Job*> capped_by_priority(const Queue& queue, const Site& site) {
  // The job keeps its partitions, so it does not matter whether sjp would place its kind.
  PolicySettings policy = site.settings.policy;
  policy.gpus = policy.gres = true;
  policy.features = policy.layouts = false;
  std::vector<const Job*> jobs;
  for (const Job& job : queue.jobs) {
    const Request& request = job.detail->request;
    if (is_held_by_cap(job) && !request.held && !request.conditional &&
        decline_of({request, policy, site.cluster.gres, request.account},
                   {Decline::heterogeneous, Decline::reservation, Decline::constraint,
                    Decline::cron, Decline::account}) == Decline::none)
      jobs.push_back(&job);
  }
  std::ranges::stable_sort(jobs, std::greater{}, &Job::priority);
  return jobs;
}

std::optional<NodeFit> best_fit_now(const Site& site, const Room& room, const Job& job, Time now) {
  const Request& request = job.detail->request;
  const Demand& demand = site.settings.policy.demand;
  std::optional<NodeFit> best;
  for (const std::string& name : request.partitions) {
    const auto index = site.cluster.find_partition(name);
    if (!index || !site.partitions[*index].managed) continue;
    const Partition& partition = site.cluster.partitions[*index];
    if (partition.state != PartitionState::up || has_own_caps(site, partition)) continue;

    const Stay stay{now + time_limit_in(partition, request), job.priority};
    for (const NodeIndex at : partition.nodes) {
      if (site.scored[at] == 0) continue;
      const Node& node = site.cluster.nodes[at];
      const Tres need = need_on(site.cluster, partition, node, request);
      if (!has_room(room, at, need, stay) || contains(request.exclude, node.name)) continue;
      if (!request.nodelist.empty() && request.nodelist.front() != node.name) continue;
      Tres left = room.free(at);
      left -= need;
      const double loss = phi(demand, room.free(at)) - phi(demand, left);
      if (!best || loss < best->loss) best = {.node = at, .need = need, .loss = loss};
    }
  }
  return best;
}

double idle_share(const Snapshot& snapshot, const Table& table) {
  const Site& site = *table.site;
  double usable = 0;
  double total = 0;
  for (NodeIndex node = 0; node < site.scored.size(); ++node) {
    if (site.scored[node] == 0) continue;
    usable += phi(site.settings.policy.demand, table.load->room.free(node));
    total += site.cluster.nodes[node].capacity.cpus;
  }
  if (site.settings.limits.count_pending) {
    for (const Job& job : snapshot.queue->jobs) {
      // The table has already charged a job that is tied to one node.
      if (!lacks_room(job) || job.detail->request.nodelist.size() == 1) continue;
      const auto tasks = std::max<std::size_t>(job.detail->queued_tasks.size(), 1);
      usable -= static_cast<double>(tasks) * asked_cpus(job.detail->request);
    }
  }
  return total > 0 ? std::max(usable, 0.0) / total : 0;
}

}  // namespace sjp
