#include "model/pending/pin_expiry.hpp"

#include <algorithm>

#include "model/pending/job_move.hpp"
#include "model/room/free_resources.hpp"
#include "model/room/queue_summary.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Why the pin must go at once, or empty.
std::string_view why_now(const Job& job, const Table& table, std::string_view pin) {
  const JobDetail& detail = *job.detail;
  if (detail.restarts > detail.mark.restarts.value_or(0)) return "the job was requeued";
  if (!is_as_we_left_it(job)) return "a person changed the job's partitions";
  if (detail.request.shapes_node) return "the job asks for something that the hook could not see";
  switch (job.reason) {
    case Reason::user_cpu_cap:
    case Reason::account_cpu_cap:
    case Reason::running_cap:
    case Reason::usage_limit:
    case Reason::throttle:
      return "a usage limit holds the job";
    case Reason::bad_constraints:
      return "Slurm finds that the job cannot run there";
    default:
      break;
  }
  const auto node = table.site->find_node(pin);
  if (!node || table.load->room.condition[*node] == NodeCondition::unavailable) {
    return "the node is out of service";
  }
  return {};
}

/// The node has room for the job, and Slurm keeps that for one ahead of it.
bool is_passed_over(const Job& job, const Snapshot& snapshot, const Site& site) {
  const auto claim = job.reason == Reason::priority ? claim_of(job, site) : std::nullopt;
  if (!claim) return false;
  const Tres empty = room_when_empty(site.cluster, site.cluster.nodes[claim->node]);
  return (empty - (*snapshot.nodes)[claim->node].allocated).covers(claim->held);
}

Time expires_at(const Job& job, const Snapshot& snapshot, const Site& site, Time now) {
  const Settings& settings = site.settings;
  const JobDetail& detail = *job.detail;
  const Time pinned_at = detail.mark.changed_at.value_or(detail.submit_at);
  // Only a clock that was set back puts the pin this far in the future.
  if (pinned_at > now + settings.pin.release_after_s) return now;
  const bool waits = detail.mark.eta_s && settings.pin.wait_for_room &&
                     settings.general.mode == Mode::enforce && !detail.request.held &&
                     detail.eligible_at < never && !is_passed_over(job, snapshot, site);
  // `widen_starved` ends a wait pin; this is for when widening is not allowed.
  if (waits) return starves_at(job, site) + settings.pin.release_after_s;
  return std::max(pinned_at + settings.pin.release_after_s, settles_at(job, settings));
}

}  // namespace

ChangeSet release_pins(const Snapshot& snapshot, const Table& table, Time now) {
  ChangeSet plan;
  for (const Job& job : snapshot.queue->jobs.waiting()) {
    const auto pin = our_pin(job);
    if (!pin) continue;
    std::string_view why = why_now(job, table, *pin);
    if (why.empty()) {
      const Time expiry = expires_at(job, snapshot, *table.site, now);
      if (expiry > now) {
        plan.look_again_at = std::min(plan.look_again_at, expiry);
        continue;
      }
      why = "the job has not started there";
    }
    plan.changes.push_back(release_of(job, why, now));
  }
  return plan;
}

}  // namespace sjp
