#include "model/lending/loans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/edit/job_edit.hpp"
#include "model/edit/rollback.hpp"
#include "model/lending/loan_room.hpp"
#include "model/lending/qos_use.hpp"
#include "model/room/submitter.hpp"
#include "model/slurm/access.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Root can give a job any QOS, so the checks that Slurm would make of its owner are ours to make.
bool may_use(const Table& table, const Request& request, const Qos& flex) {
  const Site& site = *table.site;
  Submitter submitter = submitter_of(site, request);
  if (submitter.association == nullptr || submitter.bound_to_partition ||
      !contains(submitter.association->qos, flex.name) ||
      moving_loses_age(site, submitter, request.partitions)) {
    return false;
  }
  submitter.qos = flex.name;
  const auto admits = [&](const std::string& name) {
    const auto index = site.cluster.find_partition(name);
    return index && site.cluster.partitions[*index].state == PartitionState::up &&
           admits_qos(site.cluster.partitions[*index], flex.name);
  };
  return !moving_loses_age(site, submitter, request.partitions) &&
         std::ranges::all_of(request.partitions, admits);
}

bool is_flexed(const Job& job) { return job.state == JobState::pending && job.detail->mark.qos; }

Time may_flex_at(const Job& job, const Settings& settings) {
  const Mark& mark = job.detail->mark;
  const Time retry_at =
      mark.unflexed.empty() ? 0 : mark.changed_at.value_or(0) + settings.limits.flex_retry_after_s;
  return std::max(retry_at, settles_at(job, settings));
}

JobChange flexing(const Job& job, JobId id, const std::string& flex, Time now) {
  JobEdit edit(job);
  const std::string own = std::exchange(edit.fields.qos, flex);
  edit.mark.unflexed.clear();
  edit.mark.qos = {own, flex};
  return edit.finish(
      id, ChangeKind::flex,
      fmt::format("moved from QOS {} to {}: a cap held it beside room that nobody waited for", own,
                  flex),
      now);
}

/// Rule `loan-terms`: the caps only delay the job. A cap of zero, or one that the job passes alone,
/// forbids it, and a budget of its QOS would not be charged under another.
bool is_only_delayed(const Site& site, const Job& job, const Holding& held) {
  const Request& request = job.detail->request;
  QosUse alone(site.cluster);
  if (const Qos* const own = site.accounting.find_qos(request.qos)) {
    Qos qos = *own;
    // These two are lifted even for a job that is larger.
    for (std::int32_t* cap : {&qos.cpu_caps.per_user, &qos.cpu_caps.per_account})
      *cap = *cap == 0 ? 0 : no_cap;
    const bool is_all_known = std::ranges::none_of(qos.limits.further, &FurtherLimit::is_budget) &&
                              std::ranges::all_of(qos.limits.others, &TresLimit::is_on_room);
    if (!alone.fits(qos, request, held) || (job.reason == Reason::running_cap && !is_all_known))
      return false;
  }
  return !any_level(site, submitter_of(site, request), [&](const Association& level) {
    return !alone.fits({.limits = level.limits}, request, held);
  });
}

struct Borrower {
  /// The last has the highest priority.
  std::vector<const Job*> jobs;
  /// How many tasks of the last have been moved.
  std::size_t moved_tasks = 0;
  /// The search for room is dear, and a user's jobs are mostly alike.
  std::int32_t tries_left = 32;
};

class Round {
 public:
  Round(const Snapshot& snapshot, const Table& table, const Qos& flex, Time now)
      : table_(table),
        flex_(flex),
        now_(now),
        room_(snapshot, table, now),
        use_(snapshot, flex.name) {
    // Those that have moved keep their room until they start.
    for (const Job& job : snapshot.queue->jobs) {
      const Request& request = job.detail->request;
      if (!is_flexed(job) || request.qos != flex.name) continue;
      room_.keep_for(request);
      use_.add(request, holding_of(*job.detail, table.site->cluster));
    }
  }

  void lend(std::vector<Borrower> borrowers, ChangeSet& plan) {
    while (!borrowers.empty()) {
      const auto next = std::ranges::min_element(
          borrowers, {}, [this](const Borrower& one) { return turn_of(*one.jobs.back()); });
      const Job& job = *next->jobs.back();
      const std::vector<JobId> ids = ids_of(job, next->moved_tasks + splits_left_);
      const bool moves = next->moved_tasks < ids.size() && lend_to(job);
      if (moves) {
        const JobId id = ids[next->moved_tasks++];
        plan.changes.push_back(flexing(job, id, flex_.name, now_));
        if (id != job.id) --splits_left_;
      } else {
        --next->tries_left;
      }
      if (!moves || next->moved_tasks == ids.size()) {
        next->jobs.pop_back();
        next->moved_tasks = 0;
      }
      if (next->jobs.empty() || next->tries_left == 0) borrowers.erase(next);
    }
  }

 private:
  /// Rule `loan-turns`. Less goes first.
  std::pair<double, std::int64_t> turn_of(const Job& job) {
    const Request& request = job.detail->request;
    const Association* own = submitter_of(*table_.site, request).association;
    const double shares = std::max(own != nullptr ? own->shares : 1, 1U);
    return {use_.cpus_of(request.uid) / shares, -std::int64_t{job.priority}};
  }

  bool lend_to(const Job& job) {
    const Request& request = job.detail->request;
    const std::optional<LoanRoom::Loan> loan = room_.find(request);
    if (!loan || !use_.fits(flex_, request, loan->held) ||
        !is_only_delayed(*table_.site, job, loan->held) || !may_use(table_, request, flex_))
      return false;
    room_.take(*loan);
    use_.add(request, loan->held);
    return true;
  }

  const Table& table_;
  const Qos& flex_;
  Time now_;
  LoanRoom room_;
  QosUse use_;
  std::size_t splits_left_ = max_splits;
};

}  // namespace

ChangeSet move_to_flex(const Snapshot& snapshot, const Table& table,
                       const ManualEdits& manual_edits, Time now) {
  const Site& site = *table.site;
  const Qos* flex = site.accounting.find_qos(site.settings.limits.flex_qos_name);
  ChangeSet plan;
  if (flex == nullptr) return plan;

  std::map<std::uint32_t, std::size_t> positions;
  std::vector<Borrower> borrowers;
  for (const Job* job : capped_by_priority(*snapshot.queue, site)) {
    const Request& request = job->detail->request;
    if (request.qos == flex->name || is_flexed(*job) || !job->detail->mark.is_tended() ||
        manual_edits.contains(job->id)) {
      continue;
    }
    if (const Time ready_at = may_flex_at(*job, site.settings); ready_at > now) {
      plan.look_again_at = std::min(plan.look_again_at, ready_at);
      continue;
    }
    const auto [position, is_new] = positions.try_emplace(request.uid, borrowers.size());
    if (is_new) borrowers.emplace_back();
    borrowers[position->second].jobs.push_back(job);
  }
  for (Borrower& one : borrowers) std::ranges::reverse(one.jobs);
  if (!borrowers.empty()) Round(snapshot, table, *flex, now).lend(std::move(borrowers), plan);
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
    const Time moved_at = job.detail->mark.changed_at.value_or(0);
    if (std::abs(now - moved_at) < patience_s) {
      plan.look_again_at = std::min(plan.look_again_at, moved_at + patience_s);
    } else {
      change->why += ": it had not started";
      plan.changes.push_back(*std::move(change));
    }
  }
  return plan;
}

}  // namespace sjp
