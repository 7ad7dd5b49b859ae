#include "model/pending/gather/plan_changes.hpp"

#include <algorithm>

#include "model/pending/gather/planner.hpp"
#include "model/pending/gather/stand_aside.hpp"
#include "model/pending/job_move.hpp"

namespace sjp {
namespace {

std::optional<JobChange> change_for(const PlanEntry& entry, const PlannedTable& table, Time now) {
  const Job& job = *entry.job;
  const bool is_gathered = entry.candidate->is_gathered;
  if (entry.verdict == PlanEntry::Verdict::is_left && entry.candidate->eligible) {
    const std::string_view why = why_not_gathering(table);
    return release_of(job, why.empty() ? "Slurm may start it sooner" : why, now);
  }
  // The plan's own eligibility may date from before the user reached a cap.
  const Eligibility eligible = eligibility_of_queued(table, job, now);
  if (entry.verdict == PlanEntry::Verdict::is_left || !may_gather(*table.site, eligible)) {
    if (!is_gathered) return std::nullopt;
    return release_of(job, "it can no longer be pinned", now);
  }
  const std::optional<Choice> choice =
      entry.choice ? entry.choice : holding_choice(table, eligible);
  if (!choice) return std::nullopt;
  // Where its pin has failed before, Slurm sees something that we do not.
  const std::string& node = table.site->cluster.nodes[choice->pick->node].name;
  if (!is_gathered && choice->has_room && node == job.detail->mark.released) {
    return std::nullopt;
  }
  return move_of(table, job, job.id, eligible, *choice, now);
}

}  // namespace

ChangeSet steer(const PlannedTable& table, const ManualEdits& manual_edits, std::size_t max_changes,
                Time now) {
  if (!table.plan) return {};
  ChangeSet plan{.look_again_at = table.plan->good_until};
  // Jobs with room first, since CPUs are idle until they move.
  for (const PlanEntry::Verdict verdict :
       {PlanEntry::Verdict::starts, PlanEntry::Verdict::is_left, PlanEntry::Verdict::waits}) {
    for (const PlanEntry& entry : table.plan->entries) {
      if (plan.changes.size() >= max_changes) return plan;
      const bool is_in_place =
          verdict != PlanEntry::Verdict::starts &&
          entry.candidate->is_gathered == (verdict == PlanEntry::Verdict::waits);
      if (entry.verdict != verdict || is_in_place || manual_edits.holds(entry.job->id)) continue;
      if (const Time at = settles_at(*entry.job, table.site->settings); at > now) {
        plan.look_again_at = std::min(plan.look_again_at, at);
      } else if (auto change = change_for(entry, table, now)) {
        plan.changes.push_back(*std::move(change));
      }
    }
  }
  return plan;
}

}  // namespace sjp
