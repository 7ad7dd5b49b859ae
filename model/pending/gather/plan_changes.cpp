// Rules 33 to 35: the changes that bring the queue into line with its plan.
#include <algorithm>

#include "model/pending/job_move.hpp"
#include "model/pending/gather/planner.hpp"

namespace sjp {
namespace {

std::optional<JobChange> change_for(const Turn& turn, const Table& table, Time now) {
  const Job& job = *turn.job;
  const bool is_gathered = turn.prospect->is_gathered;
  if (turn.verdict == Turn::Verdict::is_left && turn.prospect->offer) {
    return release_of(job,
                      table.plan->overflows ? "more jobs wait than gather.max_jobs"
                                            : "a job outside the plan could overtake it",
                      now);
  }
  // The plan's own offer may date from before the user reached a cap.
  const Offer offer = offer_to_queued(table, job, now);
  if (turn.verdict == Turn::Verdict::is_left || !may_gather(*table.site, offer)) {
    if (!is_gathered) return std::nullopt;
    return release_of(job, "it can no longer be pinned", now);
  }
  const std::optional<Choice> choice = turn.choice ? turn.choice : holding_choice(table, offer);
  if (!choice) return std::nullopt;
  // Where its pin has failed before, Slurm sees something that we do not.
  const std::string& node = table.site->cluster.nodes[choice->pick->node].name;
  if (!is_gathered && choice->has_room && node == job.detail->mark.text("released")) {
    return std::nullopt;
  }
  return move_of(table, job, job.id, offer, *choice, now);
}

}  // namespace

Plan steer(const Table& table, const HandsOff& hands_off, std::size_t max_changes, Time now) {
  if (!table.plan) return {};
  Plan plan{.look_again_at = table.plan->good_until};
  // Jobs with room first, since CPUs are idle until they move.
  for (const Turn::Verdict verdict :
       {Turn::Verdict::starts, Turn::Verdict::is_left, Turn::Verdict::waits}) {
    for (const Turn& turn : table.plan->turns) {
      if (plan.changes.size() >= max_changes) return plan;
      const bool is_in_place = verdict != Turn::Verdict::starts &&
                               turn.prospect->is_gathered == (verdict == Turn::Verdict::waits);
      if (turn.verdict != verdict || is_in_place || hands_off.holds(turn.job->id)) continue;
      if (const Time at = settles_at(*turn.job, table.site->settings); at > now) {
        plan.look_again_at = std::min(plan.look_again_at, at);
      } else if (auto change = change_for(turn, table, now)) {
        plan.changes.push_back(*std::move(change));
      }
    }
  }
  return plan;
}

}  // namespace sjp
