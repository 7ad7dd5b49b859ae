#include "model/pending/limits/qos_flex.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "model/daemon/queue_diff.hpp"
#include "model/daemon/update_recovery.hpp"
#include "model/pending/job_edit.hpp"
#include "model/placement/free_resources.hpp"
#include "model/placement/partition_access.hpp"
#include "model/placement/score/usable_cpus.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Held by a CPU cap, and asking for nothing that free CPUs and memory could not give.
bool is_capped(const Job& job, const PolicySettings& policy) {
  if (job.state != JobState::pending ||
      (job.reason != Reason::user_cpu_cap && job.reason != Reason::account_cpu_cap)) {
    return false;
  }
  const Request& request = job.detail->request;
  return request.min_nodes <= 1 && request.nodelist.size() <= 1 && request.gpus == 0 &&
         !request.other_gres && !request.shapes_node && request.constraint.empty() &&
         request.reservation.empty() && !request.held && !request.conditional &&
         !request.heterogeneous && !request.cron &&
         (policy.only_accounts.empty() || contains(policy.only_accounts, request.account));
}

std::vector<const Job*> capped_by_priority(const Queue& queue, const PolicySettings& policy) {
  std::vector<const Job*> jobs;
  for (const Job& job : queue.jobs) {
    if (is_capped(job, policy)) jobs.push_back(&job);
  }
  std::ranges::stable_sort(jobs, std::greater{}, &Job::priority);
  return jobs;
}

struct Berth {
  NodeIndex node = 0;
  Tres need;
  double loss = 0;
};

/// Where the job would lose the least phi, of the managed nodes that could start it now.
std::optional<Berth> best_spot(const Site& site, const Room& room, const Job& job, Time now) {
  const Request& request = job.detail->request;
  const Demand& demand = site.settings.policy.demand;
  std::optional<Berth> best;
  for (const std::string& name : request.partitions) {
    const auto index = site.cluster.find_partition(name);
    if (!index || !site.partitions[*index].managed) continue;
    const Partition& partition = site.cluster.partitions[*index];
    // A partition's own caps override those of any QOS that the job could have.
    const Qos* overriding = site.accounting.find_qos(partition.qos);
    if (partition.state != PartitionState::up) continue;
    if (overriding != nullptr && overriding->cpu_caps != CpuCaps{}) continue;

    const Terms terms = terms_in(site.cluster, partition, request);
    const Stay stay{now + terms.limit_s, job.priority};
    for (const NodeIndex at : partition.nodes) {
      if (site.scored[at] == 0) continue;
      const Node& node = site.cluster.nodes[at];
      const Tres need = need_on(site.cluster, node, terms);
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

/// What the jobs of one QOS hold, or are about to.
class QosUse {
 public:
  void add(const Request& request, std::int32_t cpus) {
    for (Use* use : {&all_, &by_user_[request.uid], &by_account_[request.account]}) {
      use->cpus += cpus;
      ++use->jobs;
    }
  }

  [[nodiscard]] bool fits(const Qos& qos, const Request& request, std::int32_t cpus) {
    const auto within = [cpus](const Use& use, std::int32_t max_cpus, std::int32_t max_jobs) {
      return use.cpus + cpus <= max_cpus && use.jobs < max_jobs;
    };
    return cpus <= qos.limits.cpus_per_job &&
           request.time_limit_s.value_or(unlimited) <= qos.limits.max_wall_s &&
           within(all_, qos.limits.group_cpus, qos.limits.group_jobs) &&
           within(by_user_[request.uid], qos.cpu_caps.per_user, qos.limits.jobs_per_user) &&
           within(by_account_[request.account], qos.cpu_caps.per_account, qos.jobs_per_account);
  }

 private:
  struct Use {
    std::int64_t cpus = 0;
    std::int64_t jobs = 0;
  };

  Use all_;
  std::map<std::uint32_t, Use> by_user_;
  std::map<std::string, Use> by_account_;
};

QosUse running_under(const Snapshot& snapshot, std::string_view qos) {
  QosUse use;
  for (const Job& job : snapshot.queue->jobs) {
    if (job.state == JobState::running && job.detail->request.qos == qos) {
      use.add(job.detail->request, size_of(*job.detail, *snapshot.cluster).cpus);
    }
  }
  return use;
}

/// Root can give a job any QOS, so the checks that Slurm would make of its owner are ours to make.
bool may_use(const Site& site, const Request& request, const Qos& flex) {
  Submitter submitter = submitter_of(site, request);
  if (submitter.association == nullptr || submitter.bound_to_partition ||
      !contains(submitter.association->qos, flex.name) ||
      moving_loses_age(site, submitter, request.partitions)) {
    return false;
  }
  submitter.qos = flex.name;
  const auto admits = [&](const std::string& name) {
    const auto index = site.cluster.find_partition(name);
    if (!index) return false;
    const Partition& partition = site.cluster.partitions[*index];
    return bar_on(site, request, submitter, partition, partition, Standing::own, {}, 0).empty();
  };
  return !moving_loses_age(site, submitter, request.partitions) &&
         std::ranges::all_of(request.partitions, admits);
}

bool is_flexed(const Job& job) {
  return job.state == JobState::pending && job.detail->mark.has("qos");
}

Time may_flex_at(const Job& job, const Settings& settings) {
  const Mark& mark = job.detail->mark;
  const Time retry_at =
      mark.has("unflexed") ? mark.number("at").value_or(0) + settings.limits.flex_retry_after_s : 0;
  return std::max(retry_at, settles_at(job, settings));
}

JobChange flexing(const Job& job, JobId id, const std::string& flex, double idle, Time now) {
  JobEdit edit(job);
  const std::string own = std::exchange(edit.fields.qos, flex);
  edit.mark.erase("unflexed").set("qos", own + ">" + flex);
  return edit.finish(id, ChangeKind::flex,
                     "moved from QOS " + own + " to " + flex + ": a CPU cap held it while " +
                         fixed(idle * 100, 0) + "% of the machine was idle",
                     now);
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
      const auto tasks = std::max<std::size_t>(job.detail->queued_tasks.size(), 1);
      usable -= static_cast<double>(tasks) * asked_cpus(job.detail->request);
    }
  }
  return total > 0 ? std::max(usable, 0.0) / total : 0;
}

ChangeSet move_to_flex(const Snapshot& snapshot, const Table& table,
                       const ManualEdits& manual_edits, Time now) {
  const Site& site = *table.site;
  const Qos* flex = site.accounting.find_qos(site.settings.limits.flex_qos_name);
  const double idle = idle_share(snapshot, table);
  ChangeSet plan;
  if (flex == nullptr || idle < site.settings.limits.min_idle_share) return plan;

  Room room = table.load->room;
  QosUse use = running_under(snapshot, flex->name);
  for (const Job& job : snapshot.queue->jobs) {
    if (!is_flexed(job) || job.detail->request.qos != flex->name) continue;
    const auto spot = best_spot(site, room, job, now);
    if (spot) room.take(spot->node, spot->need);
    use.add(job.detail->request, asked_cpus(job.detail->request));
  }

  std::size_t splits_left = max_splits;
  for (const Job* job : capped_by_priority(*snapshot.queue, site.settings.policy)) {
    const Request& request = job->detail->request;
    if (request.qos == flex->name || is_flexed(*job) || job->detail->mark.has("left") ||
        manual_edits.holds(job->id) || !may_use(site, request, *flex)) {
      continue;
    }
    if (const Time ready_at = may_flex_at(*job, site.settings); ready_at > now) {
      plan.look_again_at = std::min(plan.look_again_at, ready_at);
      continue;
    }
    for (const JobId id : ids_of(*job, splits_left)) {
      if (!use.fits(*flex, request, asked_cpus(request))) break;
      const auto spot = best_spot(site, room, *job, now);
      // The weights of `demand` may sum to a hair over 1.
      if (!spot || spot->loss > spot->need.cpus + 1e-9) break;
      if (!use.fits(*flex, request, spot->need.cpus)) break;
      room.take(spot->node, spot->need);
      use.add(request, spot->need.cpus);
      plan.changes.push_back(flexing(*job, id, flex->name, idle, now));
      if (id != job->id) --splits_left;
    }
  }
  return plan;
}

ChangeSet revert_flex(const Queue& queue, const LimitsSettings& limits, Time now) {
  ChangeSet plan;
  const Seconds patience_s = limits.mode == LimitsMode::flex ? limits.flex_revert_after_s : 0;
  for (const Job& job : queue.jobs) {
    if (!is_flexed(job)) continue;
    auto change = undo_job(job, UndoScope::pins_and_limits, now);
    if (!change || change->before.qos == change->after.qos) continue;
    // A move that lies far in the future was made before the clock was set back.
    const Time moved_at = job.detail->mark.number("at").value_or(0);
    if (std::abs(now - moved_at) < patience_s) {
      plan.look_again_at = std::min(plan.look_again_at, moved_at + patience_s);
    } else {
      change->why += ": it had not started";
      plan.changes.push_back(*std::move(change));
    }
  }
  return plan;
}

Names qos_worth_raising(const Snapshot& snapshot, const Table& table, Time now) {
  const Site& site = *table.site;
  Names names;
  std::map<std::string, QosUse> uses;
  for (const Job* job : capped_by_priority(*snapshot.queue, site.settings.policy)) {
    const Request& request = job->detail->request;
    const Qos* qos = site.accounting.find_qos(request.qos);
    if (qos == nullptr || contains(names, qos->name)) continue;
    Qos raised = *qos;
    raised.cpu_caps = raised_caps(qos->cpu_caps, site.settings.limits.ceiling);
    if (raised.cpu_caps == qos->cpu_caps) continue;
    if (!uses.contains(qos->name)) uses[qos->name] = running_under(snapshot, qos->name);
    QosUse& use = uses[qos->name];
    if (!use.fits(raised, request, asked_cpus(request))) continue;
    const auto spot = best_spot(site, table.load->room, *job, now);
    if (spot && use.fits(raised, request, spot->need.cpus)) names.push_back(qos->name);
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
