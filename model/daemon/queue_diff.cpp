#include "model/daemon/queue_diff.hpp"

#include <algorithm>

#include "model/edit/job_edit.hpp"
#include "model/placement/place.hpp"
#include "model/room/free_resources.hpp"
#include "model/room/usable_cpus.hpp"
#include "model/slurm/job_size.hpp"

namespace sjp {
namespace {

/// Spelling out the steps costs far more than deciding, so a flood of jobs goes without.
constexpr std::size_t max_explained = 1000;

std::optional<PlacementEvent> placement_in_mark(const Job& job) {
  const Mark& mark = job.detail->mark;
  PlacementEvent event{.job = job.id, .uid = job.detail->request.uid, .mark = mark};
  if (mark.state() == Mark::State::unseen || mark.skipped == Decline::observe) return std::nullopt;
  event.declined = to_string(mark.skipped);
  event.partitions = mark.placed.empty() ? mark.from : mark.placed;
  event.pin = mark.pin.empty() ? mark.released : mark.pin;
  return event;
}

PlacementEvent hypothetical_placement(const Job& job, const Table& table, bool explains) {
  Explanation explanation;
  Placement placement = place(table, as_submitted(job, *table.site), table.nodes_read_at,
                              explains ? &explanation : nullptr);
  return {.job = job.id,
          .uid = job.detail->request.uid,
          .hypothetical = true,
          .declined = placement.placed() ? "" : std::string(to_string(placement.decline)),
          .partitions = std::move(placement.partitions),
          .pin = std::move(placement.pin),
          .mark = parse_comment(placement.admin_comment.value_or("")).mark,
          .actual_partitions = job.detail->request.partitions,
          .steps = std::move(explanation.steps)};
}

class Comparison {
 public:
  Comparison(const Sighting* before, const Sighting& after, Time since)
      : before_(before), after_(after), since_(before == nullptr ? since : 0) {}

  /// `old` is the same job in the earlier queue, if it was there.
  void add(const Job* old, const Job& job) {
    const JobDetail& detail = *job.detail;
    const bool is_new = old == nullptr || old->detail->submit_at != detail.submit_at;
    if (is_new && detail.submit_at >= since_) {
      add_stage(JobEvent::Stage::submitted, detail.submit_at, job, nullptr);
      if (old == nullptr && !was_placed_with_its_array(job)) add_placement(job);
    }
    const bool has_run = job.state != JobState::pending && detail.start_at != 0;
    const bool had_run = !is_new && old->state != JobState::pending;
    if (has_run && !had_run && detail.start_at >= since_) {
      add_stage(JobEvent::Stage::started, detail.start_at, job, nullptr);
    }
    const bool had_ended = !is_new && old->state == JobState::ended;
    if (job.state == JobState::ended && !had_ended && detail.end_at >= since_) {
      add_stage(JobEvent::Stage::ended, detail.end_at, job, is_new ? nullptr : old);
    }
  }

  std::vector<Event> events;

 private:
  /// The hook sees an array once, however many records it splits into.
  [[nodiscard]] bool was_placed_with_its_array(const Job& job) const {
    if (last_placed_ == job.id.number) return true;
    if (before_ == nullptr) return false;
    const Job* const first = before_->snapshot.queue->jobs.first_from({job.id.number, 0});
    return first != nullptr && first->id.number == job.id.number;
  }

  void add_placement(const Job& job) {
    last_placed_ = job.id.number;
    auto placement = placement_in_mark(job);
    if (!placement && before_ != nullptr) {
      // The settings are the newest, and the room is as it was before the job came.
      Table table = before_->table;
      if (before_->snapshot.cluster == after_.snapshot.cluster) table.site = after_.table.site;
      if (table.site->settings.general.mode == Mode::observe)
        placement = hypothetical_placement(job, table, explained_++ < max_explained);
    }
    if (placement) events.push_back({job.detail->submit_at, *std::move(placement)});
  }

  void add_stage(JobEvent::Stage stage, Time at, const Job& job, const Job* old) {
    // A job that has ended shows no shares, so they come from when it ran.
    const bool looks_back = job.detail->shares.empty() && old != nullptr;
    const JobDetail& holding = looks_back ? *old->detail : *job.detail;
    const Cluster& cluster = *(looks_back ? *before_ : after_).snapshot.cluster;
    JobEvent event{
        .stage = stage, .job = job.id, .detail = job.detail, .size = size_of(holding, cluster)};
    if (stage != JobEvent::Stage::submitted) {
      for (const NodeAllocation& share : holding.shares)
        event.nodes.push_back(cluster.nodes[share.node].name);
    }
    events.emplace_back(Event{.at = at}).what = std::move(event);
  }

  const Sighting* before_;
  const Sighting& after_;
  Time since_;
  std::optional<std::uint32_t> last_placed_;
  std::size_t explained_ = 0;
};

}  // namespace

Tres free_on(const Snapshot& snapshot, const Table& table, NodeIndex node) {
  if ((*snapshot.nodes)[node].condition == NodeCondition::unavailable) return {};
  return most_of(table.load->room.free(node), {});
}

Sample sample_of(const Snapshot& snapshot, const Table& table) {
  const Site& site = *table.site;
  const PolicySettings& policy = site.settings.policy;
  Sample sample;
  for (NodeIndex index = 0; index < site.scored.size(); ++index) {
    if (site.scored[index] == 0) continue;
    const Node& node = site.cluster.nodes[index];
    const NodeState& state = (*snapshot.nodes)[index];
    sample.capacity += node.capacity;
    sample.allocated += state.allocated;
    const Tres empty = room_when_empty(site.cluster, node);
    const Tres free = free_on(snapshot, table, index);
    sample.free_cpus += free.cpus;
    sample.usable_cpus += phi(policy.demand, free);
    sample.stranded_cpus += stranded_cpus(free, empty, policy.demand_median);
  }
  for (const Job& job : snapshot.queue->jobs) {
    sample.running_jobs += job.state == JobState::running ? 1 : 0;
    sample.pinned_jobs += our_pin(job) ? 1 : 0;
    if (lacks_room(job)) {
      sample.waiting_jobs += job.detail->job_count();
    }
  }
  return sample;
}

std::vector<Event> job_events(const Sighting* before, const Sighting& after, Time since) {
  if (before != nullptr && before->snapshot.queue == after.snapshot.queue) return {};
  Comparison comparison(before, after, since);
  const JobList none;
  const JobList& earlier = before != nullptr ? before->snapshot.queue->jobs : none;
  earlier.for_each_change_to(after.snapshot.queue->jobs, [&](const Job* old, const Job* job) {
    if (job != nullptr) comparison.add(old, *job);
  });
  return std::move(comparison.events);
}

std::string outcome_of(const PlacementEvent& placement) {
  if (!placement.declined.empty()) return placement.declined;
  return placement.pin.empty() ? "placed" : "pinned";
}

}  // namespace sjp
