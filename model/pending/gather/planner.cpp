#include "model/pending/gather/planner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/placement/queue_summary.hpp"
#include "model/slurm/job_size.hpp"
#include "model/slurm/availability.hpp"
#include "model/pending/gather/plan_admission.hpp"
#include "model/pending/upkeep.hpp"

namespace sjp {
namespace {

/// The nodes and the queue are read a moment apart, so a job may show in only one of them.
constexpr Seconds unexplained_use_s = minute_s;

Seconds limit_of(const Job& job) { return job.detail->request.time_limit_s.value_or(unlimited); }

/// What the running jobs and the reservations leave of a node.
Timeline timeline_of(const Snapshot& snapshot, const Table& table, NodeIndex node, Time now) {
  const Cluster& cluster = table.site->cluster;
  const Load& load = *table.load;
  if (load.room.condition[node] == NodeCondition::unavailable) return {now, {}};
  Resources expected = room_when_empty(cluster, cluster.nodes[node]);
  Resources seen = expected;
  seen -= (*snapshot.nodes)[node].allocated;
  const std::span releases = releases_on(load, node);
  for (const Release& release : releases) expected -= release.held;

  Timeline timeline(now, expected);
  for (const Release& release : releases) timeline.give(release.at, release.held);
  if (!seen.covers(expected)) {
    timeline.take(now, now + unexplained_use_s, expected -= least_of(seen, expected));
  }
  for (const Booking& booking : bookings_on(load.room, node)) {
    if (booking.priority == Booking::reserved) timeline.take(booking.from, never, booking.held);
  }
  return timeline;
}

/// Walks the turns by falling priority, as backfill would, but by amounts.
class Planner {
 public:
  Planner(QueuePlan& plan, const Table& table)
      : plan_(plan),
        table_(table),
        site_(*table.site),
        now_(plan.snapshot.queue_read_at),
        window_end_(now_ + std::llround(site_.settings.gather.window_hours * hour_s)),
        room_(table.load->room),
        is_booked_(room_.cpus.size()) {
    room_.bookings.clear();
    timelines_.reserve(room_.cpus.size());
    for (NodeIndex node = 0; node < room_.cpus.size(); ++node) {
      timelines_.push_back(timeline_of(plan.snapshot, table, node, now_));
    }
    charge_tied_jobs();
    find_slurms_plans();
  }

  void walk() {
    const Turn* last_without_room = nullptr;
    for (Turn& turn : plan_.turns) {
      if (turn.verdict == Turn::Verdict::is_left) continue;
      keep_slurms_plans_from(turn.job->priority);
      // Room only shrinks, and a long queue is mostly runs of jobs alike.
      const bool is_hopeless = last_without_room != nullptr && is_alike(*last_without_room, turn);
      if (!is_hopeless && try_start(turn)) continue;
      if (!is_hopeless || last_without_room->start_at != never) {
        book(turn);
        last_without_room = &turn;
      }
      keep_holding_node(*turn.job);
    }
    keep_slurms_plans_from(0);
    sum_up();
  }

 private:
  static bool is_alike(const Turn& one, const Turn& other) {
    const Offer& first = *one.prospect->offer;
    const Offer& second = *other.prospect->offer;
    return first.limit_s <= second.limit_s && first.options == second.options &&
           first.nodes.empty();
  }

  /// Rule 4.
  void charge_tied_jobs() {
    for (const auto& [job, claim] : table_.digest->claims) {
      timelines_[claim.node].take(now_, now_ + limit_of(*job), claim.held);
    }
  }

  /// Rule 5.
  void find_slurms_plans() {
    for (const PlannedStart& start : plan_.snapshot.queue->plans) {
      (plan_.steers(start.job) ? plans_on_holding_nodes_ : slurms_plans_).push_back(&start);
    }
    std::ranges::sort(plans_on_holding_nodes_, {}, &PlannedStart::job);
    std::ranges::sort(slurms_plans_, {}, &PlannedStart::priority);
  }

  void keep_slurms_plans_from(std::uint32_t priority) {
    for (; !slurms_plans_.empty() && slurms_plans_.back()->priority >= priority;
         slurms_plans_.pop_back()) {
      const PlannedStart& start = *slurms_plans_.back();
      const Job* job = plan_.snapshot.queue->find(start.job);
      if (job != nullptr && !our_pin(*job)) keep_whole_node(start, *job);
    }
  }

  /// Slurm does not know that the job is meant to run elsewhere.
  void keep_holding_node(const Job& job) {
    for (const PlannedStart* start :
         std::ranges::equal_range(plans_on_holding_nodes_, job.id, {}, &PlannedStart::job)) {
      if (our_pin(job) == site_.cluster.nodes[start->node].name) keep_whole_node(*start, job);
    }
  }

  void keep_whole_node(const PlannedStart& start, const Job& job) {
    timelines_[start.node].take(start.start_at, std::max(start.start_at, now_) + limit_of(job),
                                site_.cluster.nodes[start.node].capacity);
  }

  template <class Visit>
  void for_each_node(const Offer& offer, Visit visit) const {
    for_each_kind(site_, offer, [&](const Option&, const auto& nodes, const auto& need) {
      for (const NodeIndex node : nodes) {
        if (offer.nodes.empty() || offer.nodes.admits(node)) visit(node, need);
      }
    });
  }

  bool try_start(Turn& turn) {
    const Offer& offer = *turn.prospect->offer;
    bool fits = false;
    for_each_node(offer, [&](NodeIndex node, const Resources& need) {
      fits = fits || timelines_[node].earliest(need, offer.limit_s, now_) == now_;
    });
    if (!fits) return false;

    const Time ends_at = now_ + offer.limit_s;
    for_each_node(offer, [&](NodeIndex node, const Resources&) {
      room_.set(node, timelines_[node].least_until(ends_at));
    });
    Choice choice = choose(table_, room_, offer, turn.job->priority, now_);
    if (!choice.has_room || !choice.pins()) return false;
    timelines_[choice.pick->node].take(now_, ends_at, choice.pick->need);
    occupy(room_, choice.pick->node, {}, ends_at);
    turn.verdict = Turn::Verdict::starts;
    turn.choice = std::move(choice);
    return true;
  }

  void book(Turn& turn) {
    const Offer& offer = *turn.prospect->offer;
    Resources held;
    for_each_node(offer, [&](NodeIndex node, const Resources& need) {
      const Time start_at =
          timelines_[node].earliest(need, offer.limit_s, std::min(window_end_, turn.start_at - 1));
      if (start_at == never) return;
      turn.start_at = start_at;
      turn.node = node;
      held = need;
    });
    if (turn.start_at == never) return;
    timelines_[turn.node].take(turn.start_at, turn.start_at + offer.limit_s, held);
    is_booked_[turn.node] = true;
  }

  /// A new job is held to the least that is free during its stay, so only the drops matter.
  void sum_up() {
    for (NodeIndex node = 0; node < timelines_.size(); ++node) {
      Resources least = plan_.left.emplace_back(timelines_[node].steps().front().free);
      if (!is_booked_[node]) continue;
      for (const Timeline::Step& step : timelines_[node].steps()) {
        if (least.cpus <= 0 || least.mem_mb <= 0) break;
        if (step.free.covers(least)) continue;
        const Resources before = std::exchange(least, least_of(least, step.free));
        plan_.bookings.push_back(
            {.node = node,
             .priority = Booking::reserved - 1,
             .from = step.from,
             .held = least_of(Resources(before) -= least, site_.cluster.nodes[node].capacity)});
      }
    }
  }

  QueuePlan& plan_;
  const Table& table_;
  const Site& site_;
  Time now_;
  Time window_end_;
  /// Scratch: the room that the job in hand has for its whole stay.
  Room room_;
  std::vector<Timeline> timelines_;
  std::vector<bool> is_booked_;
  /// By rising priority.
  std::vector<const PlannedStart*> slurms_plans_;
  /// In order of job.
  std::vector<const PlannedStart*> plans_on_holding_nodes_;
};

}  // namespace

const Turn* QueuePlan::turn_of(JobId id) const {
  const auto turn = std::ranges::find(turns, id, [](const Turn& one) { return one.job->id; });
  return turn == turns.end() ? nullptr : &*turn;
}

QueuePlan plan_queue(const Snapshot& snapshot, const Table& table, const QueuePlan* previous) {
  QueuePlan plan{.site = table.site, .snapshot = snapshot};
  line_up(plan, table, previous);
  plan.good_until = std::min(plan.good_until, table_changes_at(snapshot));
  for (const Turn& turn : plan.turns) {
    if (turn.verdict != Turn::Verdict::is_left) plan.steered.push_back(turn.job->id);
  }
  std::ranges::sort(plan.steered);
  if (!plan.steered.empty()) Planner(plan, table).walk();
  return plan;
}

void keep_to(const QueuePlan& plan, Room& room) {
  // Room that has opened since is for the next plan to give out.
  for (NodeIndex node = 0; node < plan.left.size(); ++node) {
    room.set(node, least_of(room.free(node), plan.left[node]));
  }
  const auto added =
      room.bookings.insert(room.bookings.end(), plan.bookings.begin(), plan.bookings.end());
  std::ranges::inplace_merge(room.bookings, added, {}, &Booking::node);
}

}  // namespace sjp
