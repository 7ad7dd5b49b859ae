// The limits that a job would meet, or lose the cover of, under a partition's QOS.
#include <algorithm>

#include "model/placement/filter/filter.hpp"

namespace sjp {
namespace {

bool exceeds(const Limits& limits, std::int32_t cpus, Seconds limit_s) {
  return cpus > std::min(limits.cpus_per_job, limits.group_cpus) || limit_s > limits.max_wall_s ||
         std::min(limits.group_jobs, limits.jobs_per_user) == 0;
}

bool exceeds(const Qos& qos, std::int32_t cpus, Seconds limit_s) {
  return exceeds(qos.limits, cpus, limit_s) ||
         cpus > std::min(qos.cpu_caps.per_user, qos.cpu_caps.per_account);
}

bool cannot_be_judged(const Limits& limits) {
  return !limits.others.empty() || !limits.further.empty();
}

bool cannot_be_judged(const Qos& qos) {
  return cannot_be_judged(qos.limits) || qos.limit_factor || qos.has_flag("RequiresReservation");
}

/// A partition's QOS overrides the job's own and its association, so leaving it bares theirs.
bool bares_a_limit(const Site& site, const Submitter& submitter, std::int32_t cpus,
                   Seconds limit_s) {
  const Qos* own = site.accounting.find_qos(submitter.qos);
  if (own != nullptr && (exceeds(*own, cpus, limit_s) || cannot_be_judged(*own))) return true;
  return any_level(site, submitter, [&](const Association& level) {
    return exceeds(level.limits, cpus, limit_s) || cannot_be_judged(level.limits);
  });
}

}  // namespace

std::string_view bar_by_qos_limits(const Candidacy& it) {
  const SizedJob& job = it.job;
  const Qos* qos = job.site.accounting.find_qos(it.partition.qos);
  // Without a stated limit, Slurm shortens the job's to what the QOS allows.
  if (qos != nullptr && exceeds(*qos, it.cpus, it.index == job.home_index ? 0 : job.limit_s)) {
    return "the job exceeds a limit of its QOS";
  }
  if (it.partition.qos == job.home().qos) return {};
  if (it.standing == Standing::foreign && !it.partition.qos.empty() &&
      (qos == nullptr || cannot_be_judged(*qos))) {
    return "its QOS has limits that cannot be judged in advance";
  }
  if (!job.home().qos.empty() && bares_a_limit(job.site, job.submitter, it.cpus, job.limit_s)) {
    return "the job would lose the QOS of its own partition, which overrides its limits";
  }
  return {};
}

}  // namespace sjp
