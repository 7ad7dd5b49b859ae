#include "model/lending/pulse.hpp"

#include <algorithm>
#include "model/lending/ledger.hpp"
#include "model/lending/loan_room.hpp"
#include "model/room/free_resources.hpp"
#include "model/room/usable_cpus.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// A partition's own caps override those of any QOS that a job could have.
bool has_own_caps(const Site& site, const Partition& partition) {
  const Qos* qos = site.accounting.find_qos(partition.qos);
  const auto is_on_many = [](const TresLimit& limit) {
    return limit.scope == TresLimit::Scope::user || limit.scope == TresLimit::Scope::account;
  };
  return qos != nullptr &&
         (qos->cpu_caps != CpuCaps{} || qos->limits.jobs_per_user != no_cap ||
          qos->jobs_per_account != no_cap || std::ranges::any_of(qos->limits.others, is_on_many));
}

/// The jobs that a cap holds, and that ask for nothing that free room could not give.
std::vector<const Job*> capped_by_priority(const Queue& queue, const Site& site) {
  std::vector<const Job*> jobs;
  for (const Job& job : queue.jobs.waiting()) {
    const Request& request = job.detail->request;
    if (is_capped(job) && is_plain(request, site.cluster) && !request.held &&
        request.constraint.empty() && request.prefer.empty() && request.qos.find(',') == npos &&
        site.settings.policy.takes_account(request.account))
      jobs.push_back(&job);
  }
  std::ranges::stable_sort(jobs, std::greater{}, &Job::priority);
  return jobs;
}

void count_running_under(const Qos& qos, const Snapshot& snapshot, Ledger& ledger) {
  for (const Job& job : snapshot.queue->jobs) {
    const JobDetail& detail = *job.detail;
    if (job.state == JobState::running && detail.request.qos == qos.name)
      ledger.caps_under(qos, detail.request).add(holding_of(detail, *snapshot.cluster), false);
  }
}

struct NodeFit {
  NodeIndex node = 0;
  Tres need;
  double loss = 0;
};

/// Where the job would lose the least phi, of the managed nodes that could start it now.
std::optional<NodeFit> best_fit_now(const Site& site, const Room& room, const Job& job, Time now) {
  const Request& request = job.detail->request;
  const DemandMix& demand = site.settings.policy.demand;
  std::optional<NodeFit> best;
  for (const std::string& name : request.partitions) {
    const auto index = site.cluster.find_partition(name);
    if (!index || !site.partitions[*index].managed) continue;
    const Partition& partition = site.cluster.partitions[*index];
    if (partition.state != PartitionState::up || has_own_caps(site, partition)) continue;

    const JobSpan span{now + time_limit_in(partition, request), job.priority};
    for (const NodeIndex at : partition.nodes) {
      if (site.scored[at] == 0) continue;
      const Node& node = site.cluster.nodes[at];
      const Tres need = need_on(site.cluster, partition, node, request);
      if (!has_room(room, at, need, span) || contains(request.exclude, node.name)) continue;
      if (!request.nodelist.empty() && request.nodelist.front() != node.name) continue;
      Tres left = room.free(at);
      left -= need;
      const double loss = phi(demand, room.free(at)) - phi(demand, left);
      if (!best || loss < best->loss) best = {.node = at, .need = need, .loss = loss};
    }
  }
  return best;
}

}  // namespace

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
      const auto tasks = job.detail->job_count();
      usable -= static_cast<double>(tasks) * asked_cpus(job.detail->request);
    }
  }
  return total > 0 ? std::max(usable, 0.0) / total : 0;
}

CpuCaps raised_caps(CpuCaps base, double ceiling) {
  const auto raise = [ceiling](std::int32_t cap) {
    if (cap == no_cap) return cap;
    return static_cast<std::int32_t>(std::clamp<double>(cap * ceiling, cap, no_cap - 1));
  };
  return {.per_user = raise(base.per_user), .per_account = raise(base.per_account)};
}

Names qos_worth_raising(const Snapshot& snapshot, const Table& table, Time now) {
  const Site& site = *table.site;
  Names names;
  std::map<const Qos*, Qos> raised_qos;
  Ledger ledger(site);
  for (const Job* job : capped_by_priority(*snapshot.queue, site)) {
    const Request& request = job->detail->request;
    if (job->reason == Reason::running_cap || request.min_nodes > 1 ||
        request.nodelist.size() > 1 || request.gpus > 0 || !request.gres.empty())
      continue;
    const Qos* qos = site.accounting.find_qos(request.qos);
    if (qos == nullptr || contains(names, qos->name)) continue;
    const CpuCaps higher = raised_caps(qos->cpu_caps, site.settings.limits.ceiling);
    if (higher == qos->cpu_caps) continue;

    const auto [entry, is_new] = raised_qos.try_emplace(qos, *qos);
    Qos& raised = entry->second;
    raised.cpu_caps = higher;
    if (is_new) count_running_under(raised, snapshot, ledger);
    const JobCaps& caps = ledger.caps_under(raised, request);
    const auto fits = [&](const Holding& held) {
      return caps.allow_alone(held, request.time_limit_s.value_or(unlimited)) &&
             caps.allow_with_loans(held);
    };
    if (!fits(holding_of(*job->detail, site.cluster))) continue;
    const auto fit = best_fit_now(site, table.load->room, *job, now);
    if (fit && fits({.tres = fit->need, .nodes = 1})) names.push_back(qos->name);
  }
  return names;
}

Pulse::Action Pulse::step(const LimitsSettings& limits, double idle, bool wanted, Time now) {
  if (now < raised_until_) return idle < limits.lower_below ? interrupt(limits, now) : Action::none;
  const bool counts = wanted && idle >= limits.min_idle_share && now >= rests_until_;
  steps_in_a_row_ = counts ? steps_in_a_row_ + 1 : 0;
  if (!counts || steps_in_a_row_ < limits.hysteresis) return Action::none;
  steps_in_a_row_ = 0;
  raised_until_ = now + limits.pulse_s;
  rests_until_ = raised_until_ + limits.cooldown_s;
  return Action::raise;
}

Pulse::Action Pulse::interrupt(const LimitsSettings& limits, Time now) {
  steps_in_a_row_ = 0;
  if (now >= raised_until_) return Action::none;
  raised_until_ = now;
  rests_until_ = now + limits.cooldown_s;
  return Action::lower;
}

Time Pulse::next_step_at(Time now) const {
  if (steps_in_a_row_ > 0) return now;
  return now < rests_until_ ? rests_until_ : never;
}

}  // namespace sjp
