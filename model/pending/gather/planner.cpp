#include "model/pending/gather/planner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/pending/gather/plan_admission.hpp"
#include "model/pending/gather/stand_aside.hpp"
#include "model/edit/job_edit.hpp"
#include "model/room/queue_summary.hpp"
#include "model/slurm/availability.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {
namespace {

/// The nodes and the queue are read a moment apart, so a job may show in only one of them.
constexpr Seconds unexplained_use_s = minute_s;

Seconds limit_of(const Job& job) { return job.detail->request.time_limit_s.value_or(unlimited); }

/// What the running jobs and the reservations leave of a node.
Availability availability_of(const Snapshot& snapshot, const Table& table, NodeIndex node,
                             Time now) {
  const Cluster& cluster = table.site->cluster;
  const Load& load = *table.load;
  if (load.room.condition[node] == NodeCondition::unavailable) return {now, {}};
  Tres expected = room_when_empty(cluster, cluster.nodes[node]);
  Tres seen = expected;
  seen -= (*snapshot.nodes)[node].allocated;
  for (const Hold& release : releases_on(load, node)) expected -= release.held;

  Availability availability(now, expected);
  add_holds(availability, load, load.room, node);
  if (!seen.covers(expected))
    availability.take(now, now + unexplained_use_s, expected - least_of(seen, expected));
  return availability;
}

/// Walks the entries by falling priority, as backfill would, but by amounts.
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
    availability_.reserve(room_.cpus.size());
    for (NodeIndex node = 0; node < room_.cpus.size(); ++node) {
      has_idle_node_ |= is_idle(node);
      availability_.push_back(availability_of(plan.snapshot, table, node, now_));
    }
    charge_tied_jobs();
    find_slurms_plans();
  }

  void walk() {
    const PlanEntry* last_without_room = nullptr;
    for (PlanEntry& entry : plan_.entries) {
      if (entry.verdict == PlanEntry::Verdict::is_left) continue;
      keep_slurms_plans_from(entry.job->priority);
      // Room only shrinks, and a long queue is mostly runs of jobs alike.
      const bool is_hopeless = last_without_room != nullptr && is_alike(*last_without_room, entry);
      if (!is_hopeless && try_start(entry)) continue;
      if (!is_hopeless || last_without_room->start_at != never) {
        book(entry);
        last_without_room = &entry;
      }
      if (is_stuck(entry)) entry.verdict = PlanEntry::Verdict::is_left;
      keep_holding_node(*entry.job);
    }
    keep_slurms_plans_from(0);
    sum_up();
  }

 private:
  static bool is_alike(const PlanEntry& one, const PlanEntry& other) {
    const Eligibility& first = *one.candidate->eligible;
    const Eligibility& second = *other.candidate->eligible;
    return first.limit_s <= second.limit_s && first.options == second.options && !first.allowed;
  }

  /// The backstop of rule `stands-aside`: whatever keeps the plan from using an idle node, Slurm
  /// may know better.
  [[nodiscard]] bool is_stuck(const PlanEntry& entry) {
    if (entry.start_at != never || !has_idle_node_) return false;
    bool could_start = false;
    for_each_node(*entry.candidate->eligible, [&](NodeIndex node, const Tres&) {
      could_start = could_start || (is_idle(node) && !is_booked_[node]);
    });
    const Time due_at = could_start ? starves_at(*entry.job, site_) : never;
    if (due_at > now_) plan_.good_until = std::min(plan_.good_until, due_at);
    return due_at <= now_;
  }

  [[nodiscard]] bool is_idle(NodeIndex node) const {
    const NodeState& state = (*plan_.snapshot.nodes)[node];
    return state.allocated.cpus == 0 && state.condition != NodeCondition::unavailable;
  }

  /// Rule `claims`.
  void charge_tied_jobs() {
    for (const auto& [job, claim] : table_.summary->claims) {
      availability_[claim.node].take(now_, now_ + limit_of(*job), claim.held);
    }
  }

  /// Rule `backfill-plans`.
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
    availability_[start.node].take(start.start_at, std::max(start.start_at, now_) + limit_of(job),
                                   site_.cluster.nodes[start.node].capacity);
  }

  template <class Visit>
  void for_each_node(const Eligibility& eligible, Visit visit) const {
    for_each_kind(site_, eligible,
                  [&](const EligiblePartition&, const auto& nodes, const auto& need) {
                    for (const NodeIndex node : nodes) {
                      if (eligible.admits(node)) visit(node, need);
                    }
                  });
  }

  bool try_start(PlanEntry& entry) {
    const Eligibility& eligible = *entry.candidate->eligible;
    bool fits = false;
    for_each_node(eligible, [&](NodeIndex node, const Tres& need) {
      fits = fits || availability_[node].earliest(need, eligible.limit_s, now_) == now_;
    });
    if (!fits) return false;

    const Time ends_at = now_ + eligible.limit_s;
    for_each_node(eligible, [&](NodeIndex node, const Tres&) {
      room_.set(node, availability_[node].least_until(ends_at));
    });
    Choice choice = choose(table_, room_, eligible, entry.job->priority, now_);
    if (!choice.has_room || !choice.pins()) return false;
    availability_[choice.pick->node].take(now_, ends_at, choice.pick->need);
    occupy(room_, choice.pick->node, {}, ends_at);
    entry.verdict = PlanEntry::Verdict::starts;
    entry.choice = std::move(choice);
    return true;
  }

  void book(PlanEntry& entry) {
    const Eligibility& eligible = *entry.candidate->eligible;
    Tres held;
    for_each_node(eligible, [&](NodeIndex node, const Tres& need) {
      const Time start_at = availability_[node].earliest(need, eligible.limit_s,
                                                         std::min(window_end_, entry.start_at - 1));
      if (start_at == never) return;
      entry.start_at = start_at;
      entry.node = node;
      held = need;
    });
    if (entry.start_at == never) return;
    availability_[entry.node].take(entry.start_at, entry.start_at + eligible.limit_s, held);
    is_booked_[entry.node] = true;
  }

  /// A new job is held to the least that is free during its stay, so only the drops matter.
  void sum_up() {
    for (NodeIndex node = 0; node < availability_.size(); ++node) {
      Tres least = plan_.left.emplace_back(availability_[node].steps().front().free);
      if (!is_booked_[node]) continue;
      for (const Availability::Step& step : availability_[node].steps()) {
        if (least.cpus <= 0 || least.mem_mb <= 0) break;
        if (step.free.covers(least)) continue;
        const Tres before = std::exchange(least, least_of(least, step.free));
        plan_.bookings.push_back(
            {.node = node,
             .priority = Hold::reserved - 1,
             .from = step.from,
             .held = least_of(before - least, site_.cluster.nodes[node].capacity)});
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
  std::vector<Availability> availability_;
  std::vector<bool> is_booked_;
  bool has_idle_node_ = false;
  /// By rising priority.
  std::vector<const PlannedStart*> slurms_plans_;
  /// In order of job.
  std::vector<const PlannedStart*> plans_on_holding_nodes_;
};

}  // namespace

const PlanEntry* QueuePlan::entry_of(JobId id) const {
  const auto entry =
      std::ranges::find(entries, id, [](const PlanEntry& one) { return one.job->id; });
  return entry == entries.end() ? nullptr : &*entry;
}

QueuePlan plan_queue(const Snapshot& snapshot, const Table& table, const QueuePlan* previous) {
  QueuePlan plan{.site = table.site, .snapshot = snapshot, .summary = table.summary};
  weigh_risks(plan, previous);
  line_up(plan, table, previous);
  plan.good_until = std::min(plan.good_until, table_changes_at(snapshot));
  for (const PlanEntry& entry : plan.entries) {
    if (entry.verdict != PlanEntry::Verdict::is_left) plan.steered.push_back(entry.job->id);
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
  std::ranges::inplace_merge(room.bookings, added, {}, &Hold::node);
}

}  // namespace sjp
