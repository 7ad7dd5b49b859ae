#include "model/pending/limits/qos_flex.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "model/pending/job_edit.hpp"
#include "model/pending/rollback.hpp"
#include "model/placement/filter/filter.hpp"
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
    if (!index) return false;
    const Applicant job{site, table.load->room, request, submitter, request.partitions, *index};
    return bar_of({job, *index, job.home(), Standing::own, job.needs_at_home}, Filters::of_access)
        .filter.empty();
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

JobChange flexing(const Job& job, JobId id, const std::string& flex, double idle, Time now) {
  JobEdit edit(job);
  const std::string own = std::exchange(edit.fields.qos, flex);
  edit.mark.unflexed.clear();
  edit.mark.qos = {own, flex};
  return edit.finish(
      id, ChangeKind::flex,
      fmt::format(
          "moved from QOS {} to {}: a CPU cap held it while {:.0f}% of the machine was idle", own,
          flex, idle * 100),
      now);
}

}  // namespace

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
    const auto fit = best_fit_now(site, room, job, now);
    if (fit) room.take(fit->node, fit->need);
    use.add(job.detail->request, asked_cpus(job.detail->request));
  }

  std::size_t splits_left = max_splits;
  for (const Job* job : capped_by_priority(*snapshot.queue, site)) {
    const Request& request = job->detail->request;
    if (request.qos == flex->name || is_flexed(*job) || !job->detail->mark.left.empty() ||
        manual_edits.holds(job->id) || !may_use(table, request, *flex)) {
      continue;
    }
    if (const Time ready_at = may_flex_at(*job, site.settings); ready_at > now) {
      plan.look_again_at = std::min(plan.look_again_at, ready_at);
      continue;
    }
    for (const JobId id : ids_of(*job, splits_left)) {
      if (!use.fits(*flex, request, asked_cpus(request))) break;
      const auto fit = best_fit_now(site, room, *job, now);
      // The weights of `demand` may sum to a hair over 1.
      if (!fit || fit->loss > fit->need.cpus + 1e-9) break;
      if (!use.fits(*flex, request, fit->need.cpus)) break;
      room.take(fit->node, fit->need);
      use.add(request, fit->need.cpus);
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
