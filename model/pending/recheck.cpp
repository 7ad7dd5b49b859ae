#include "model/pending/recheck.hpp"

#include <algorithm>
#include <array>

#include "model/pending/fit_prefilter.hpp"
#include "model/pending/job_move.hpp"
#include "model/room/queue_summary.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Rule `claims`'s claims are in the table already; they come back here in order of priority.
struct Waiter {
  const Job* job = nullptr;
  std::optional<NodeAllocation> claim;
  bool may_change = false;
};

class Recheck {
 public:
  Recheck(const Table& table, bool may_pin, Time now)
      : table_(table), site_(*table.site), room_(table.load->room), may_pin_(may_pin), now_(now) {}

  /// A job that is still settling keeps its claim throughout.
  void give_back(const NodeAllocation& claim) { room_.give(claim.node, claim.held); }

  /// Once the claims are back.
  void begin() {
    prefilter_ = FitPrefilter(room_);
    if (!site_.settings.policy.multi_node ||
        std::ranges::count(site_.partitions, true, &PartitionFacts::managed) < 2)
      return;
    for (const std::int32_t cpus : room_.cpus) cpus_to_spread_over_ += std::max(cpus, 0);
  }

  /// A quick test that most of a long queue fails.
  [[nodiscard]] bool might_change(const Job& job) {
    if (site_.settings.pin.wait_for_room) return true;
    const Request& request = job.detail->request;
    const bool may_spread =
        request.min_nodes > 1 || (asked_tasks(request) > 1 && request.max_nodes != 1);
    if (may_spread && site_.settings.policy.multi_node)
      return asked_cpus(request) <= cpus_to_spread_over_;
    return prefilter_.admit(room_, least_need(request, site_.cluster),
                            {now_ + request.time_limit_s.value_or(0), job.priority});
  }

  void visit(const Waiter& waiter, std::vector<JobChange>& changes) {
    const Job& job = *waiter.job;
    bool moved = false;
    if (might_change(job) && !is_like_one_without_room(job)) {
      const Eligibility eligible = eligibility_for(job);
      if (eligible.decline != Decline::none) note_without_room(job);
      for (const JobId id : ids_of(job, JobDetail::max_listed_tasks)) {
        if (eligible.decline != Decline::none) break;
        const Choice choice = decide(job, eligible);
        const bool splits = id != job.id;
        const bool moves = waiter.may_change && (!splits || splits_left_ > 0) &&
                           should_move(waiter, eligible, choice);
        if (moves) {
          changes.push_back(move_of(table_, job, id, eligible, choice, now_));
          splits_left_ -= splits ? 1 : 0;
          moved = true;
        }
        if (choice.pick && (moves || (choice.has_room && !waiter.claim))) {
          occupy(room_, choice.pick->node, choice.pick->need,
                 choice.has_room ? now_ + eligible.limit_s : 0);
        }
        for (const auto& [node, held] : choice.shares)
          occupy(room_, node, held, now_ + eligible.limit_s);
        if (moves || choice.has_room) continue;
        if (!site_.settings.pin.wait_for_room) note_without_room(job);
        break;
      }
    }
    if (waiter.claim && !moved) room_.take(waiter.claim->node, waiter.claim->held);
  }

 private:
  /// Room only shrinks and priority only falls, so the same request would fare no better. A long
  /// queue is mostly runs of jobs alike.
  [[nodiscard]] bool is_like_one_without_room(const Job& job) const {
    return std::ranges::any_of(without_room_, [&](const Request* other) {
      return other != nullptr && *other == job.detail->request;
    });
  }
  void note_without_room(const Job& job) {
    std::shift_right(without_room_.begin(), without_room_.end(), 1);
    without_room_.front() = &job.detail->request;
  }

  [[nodiscard]] Eligibility eligibility_for(const Job& job) const {
    Eligibility eligible = eligibility_of_queued(table_, job, now_);
    if (!may_pin_) eligible.no_pin = "the guard has not been seen to work";
    return eligible;
  }

  /// A pin that has already failed on a node is not set there again.
  [[nodiscard]] Choice decide(const Job& job, const Eligibility& eligible) const {
    Choice choice = choose(table_, room_, eligible, job.priority, now_);
    if (choice.pins() && choice.has_room && node_name(choice) == job.detail->mark.released) {
      choice.pinned_in.clear();
    }
    return choice;
  }

  [[nodiscard]] const std::string& node_name(const Choice& choice) const {
    return site_.cluster.nodes[choice.pick->node].name;
  }

  /// Rule `sooner-only`.
  [[nodiscard]] bool is_sooner(const Waiter& waiter, const Eligibility& eligible, Time eta) const {
    if (!waiter.claim) return true;
    const NodeAllocation& claim = *waiter.claim;
    if (room_.free(claim.node).covers(claim.held)) return false;
    return eta < StartProjector(*table_.load, room_, eligible.limit_s, now_)
                     .start_on(claim.node, claim.held);
  }

  [[nodiscard]] bool should_move(const Waiter& waiter, const Eligibility& eligible,
                                 const Choice& choice) const {
    const Job& job = *waiter.job;
    if (!choice.has_room && !(choice.pins() && is_sooner(waiter, eligible, *choice.pick->eta))) {
      return false;
    }
    const Names& had = job.detail->request.partitions;
    const Names gets = partitions_under(site_, choice);
    const std::string_view pin = our_pin(job).value_or("");
    const bool same_partitions = same_set(had, gets);
    if (choice.pins() ? node_name(choice) == pin : pin.empty() && same_partitions) return false;
    // Its own node has the room, and it is the only one.
    if (!choice.pins() && choice.pick && node_name(choice) == pin) return false;
    if (eligible.moving_loses_age && !same_partitions) return false;

    // Rules `starvation` and `way-home`: such a job only ever gains.
    const Mark& mark = job.detail->mark;
    const bool starved =
        !mark.widened.empty() || (mark.skipped == Decline::none && starves_at(job, site_) <= now_);
    const auto is_kept = [&](const std::string& name) { return contains(gets, name); };
    if (mark.is_back && !choice.pins() && !std::ranges::all_of(mark.was, is_kept)) return false;
    return !starved || (choice.has_room && std::ranges::all_of(had, is_kept));
  }

  const Table& table_;
  const Site& site_;
  Room room_;
  FitPrefilter prefilter_;
  /// Zero where a job of several nodes has nowhere else to go.
  std::int64_t cpus_to_spread_over_ = 0;
  /// The last few, newest first.
  std::array<const Request*, 16> without_room_{};
  std::size_t splits_left_ = max_splits;
  bool may_pin_;
  Time now_;
};

}  // namespace

ChangeSet recheck(const Snapshot& snapshot, const Table& table, const ManualEdits& manual_edits,
                  bool may_pin, std::size_t max_changes, Time now) {
  const Site& site = *table.site;
  ChangeSet plan;
  const auto is_marked = [](const Job& job) {
    const Mark& mark = job.detail->mark;
    return waits_for_room(job) && (mark.skipped != Decline::none || !mark.given().empty());
  };
  auto marked = snapshot.queue->jobs.waiting() | std::views::filter(is_marked);
  if (marked.empty()) return plan;
  Recheck walk(table, may_pin, now);
  const auto is_ours = [&](const Job& job) {
    return !manual_edits.contains(job.id) && may_move(job, site.settings.policy);
  };
  const auto is_settled = [&](const Job& job) {
    const Time settled_at = settles_at(job, site.settings);
    if (settled_at > now) plan.look_again_at = std::min(plan.look_again_at, settled_at);
    return settled_at <= now;
  };

  std::vector<Waiter> waiters;
  std::vector<const Job*> untied;
  for (const Job& job : marked) {
    if (job.detail->request.nodelist.size() != 1) {
      untied.push_back(&job);
    } else if (const auto claim = claim_of(job, site); claim && is_ours(job) && is_settled(job)) {
      walk.give_back(*claim);
      waiters.push_back({.job = &job, .claim = claim, .may_change = true});
    }
  }
  walk.begin();
  for (const Job* job : untied) {
    if (walk.might_change(*job) && is_ours(*job)) {
      waiters.push_back({.job = job, .may_change = is_settled(*job)});
    }
  }

  std::ranges::sort(waiters, [](const Waiter& one, const Waiter& other) {
    return std::pair(other.job->priority, one.job->id) <
           std::pair(one.job->priority, other.job->id);
  });
  for (const Waiter& waiter : waiters) {
    if (plan.changes.size() >= max_changes) break;
    walk.visit(waiter, plan.changes);
  }
  if (plan.changes.size() > max_changes) plan.changes.resize(max_changes);
  return plan;
}

}  // namespace sjp
