#include "model/lending/qos_use.hpp"

#include <algorithm>
#include <array>

namespace sjp {

Holding holding_of(const JobDetail& detail, const Cluster& cluster) {
  return {.tres = size_of(detail, cluster),
          .nodes = std::max(
              {static_cast<std::int32_t>(detail.shares.size()), detail.request.min_nodes, 1})};
}

QosUse::QosUse(const Snapshot& snapshot, std::string_view qos) : cluster_(*snapshot.cluster) {
  for (const Job& job : snapshot.queue->jobs) {
    if (job.state == JobState::running && job.detail->request.qos == qos)
      add(job.detail->request, holding_of(*job.detail, cluster_));
  }
}

void QosUse::add(const Request& request, const Holding& held) {
  for (Use* use : {&all_, &by_user_[request.uid], &by_account_[request.account]}) {
    use->held.tres += held.tres;
    use->held.nodes += held.nodes;
    ++use->jobs;
  }
}

bool QosUse::fits(const Qos& qos, const Request& request, const Holding& held) {
  const Use none;
  // In the order of `TresLimit::Scope`.
  const std::array<const Use*, 4> uses = {&all_, &by_user_[request.uid],
                                          &by_account_[request.account], &none};
  const auto within = [&](const Use* use, std::int64_t max_cpus, std::int32_t max_jobs) {
    return held.tres.cpus <= max_cpus - use->held.tres.cpus && use->jobs < max_jobs;
  };
  const auto is_kept = [&](const TresLimit& limit) {
    const Meter meter(cluster_, limit.tres);
    const Use& use = *uses.at(static_cast<std::size_t>(limit.scope));
    return !limit.is_on_room() || meter.read(use.held, {}) + meter.read(held, {}) <= limit.most;
  };
  return held.tres.cpus <= qos.limits.cpus_per_job &&
         request.time_limit_s.value_or(unlimited) <= qos.limits.max_wall_s &&
         within(uses[0], qos.limits.group_cpus, qos.limits.group_jobs) &&
         within(uses[1], qos.cpu_caps.per_user, qos.limits.jobs_per_user) &&
         within(uses[2], qos.cpu_caps.per_account, qos.jobs_per_account) &&
         std::ranges::all_of(qos.limits.others, is_kept);
}

}  // namespace sjp
