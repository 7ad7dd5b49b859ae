#include "tests/actors/support/auditor.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp::test {

void Auditor::see_submission(const Job& job) { submitted_[job.id.number] = job.detail->request; }

std::string Auditor::breach_in(const Snapshot& snapshot) const {
  for (const Job& job : snapshot.queue->jobs) {
    const auto submitted = submitted_.find(job.id.number);
    if (job.state == JobState::ended || submitted == submitted_.end()) continue;
    const std::string breach =
        breach_of(job.detail->request, submitted->second, *snapshot.accounting);
    if (!breach.empty()) return "job " + to_string(job.id) + " " + breach;
  }
  return {};
}

std::string Auditor::breach_of(const Request& now, const Request& submitted,
                               const Accounting& tables) const {
  const auto user = std::ranges::find(before_.associations, submitted.uid, &Association::uid);
  if (!contains(user->qos, submitted.qos)) return "took the QOS " + submitted.qos;
  if (now.qos == submitted.qos) return {};

  const Qos& own = *before_.find_qos(submitted.qos);
  const Qos& lent = *tables.find_qos(now.qos);
  for (const Qos& other : before_.qos) {
    if (contains(other.preempts, own.name) &&
        !contains(tables.find_qos(other.name)->preempts, lent.name))
      return "can no longer be preempted by " + other.name;
  }
  if (!lent.preempts.empty()) return "may preempt others while on loan";
  if (lent.usage_factor != own.usage_factor) return "is charged otherwise";
  if (lent.priority != own.priority) return "has another priority";
  if (own.limits.group_cpus != no_cap) return "escapes GrpTRES";
  if (std::ranges::count(own.limits.further, FurtherLimit::Key::grp_wall, &FurtherLimit::key) > 0)
    return "escapes a budget";
  if (lent.limits.max_wall_s != own.limits.max_wall_s) return "has another MaxWall";
  if (now.time_limit_s != submitted.time_limit_s || now.min_cpus != submitted.min_cpus)
    return "is not the size that it was";
  return {};
}

}  // namespace sjp::test
