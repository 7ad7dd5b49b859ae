#include "model/lending/capped_jobs.hpp"

#include <algorithm>
#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"

namespace sjp {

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
  const auto is_plain = [&](const Request& request) {
    return !request.held && !request.conditional && !request.heterogeneous && !request.cron &&
           request.reservation.empty() && request.constraint.empty() && request.prefer.empty() &&
           !request.has_layout && !request.shapes_node && request.qos.find(',') == npos &&
           counts_all(site.cluster.gres, request.gres) &&
           site.settings.policy.takes_account(request.account);
  };
  std::vector<const Job*> jobs;
  for (const Job& job : queue.jobs) {
    if (is_capped(job) && is_plain(job.detail->request)) jobs.push_back(&job);
  }
  std::ranges::stable_sort(jobs, std::greater{}, &Job::priority);
  return jobs;
}

}  // namespace sjp
