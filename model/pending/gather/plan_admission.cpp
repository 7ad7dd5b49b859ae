#include "model/pending/gather/plan_admission.hpp"

#include <algorithm>

#include "model/pending/job_move.hpp"

namespace sjp {
namespace {

constexpr std::uint32_t no_rival = std::numeric_limits<std::uint32_t>::max();
/// Where such jobs start at once they never show as waiting, and they tend to keep coming.
constexpr Seconds started_rival_counts_s = hour_s;

/// The jobs that Slurm starts wherever it finds room, knowing nothing of our plan.
class Rivals {
 public:
  explicit Rivals(const Cluster& cluster)
      : cluster_(cluster), least_priority_(cluster.partitions.size(), no_rival) {}

  void add(const Job& job) {
    for (const std::string& name : job.detail->request.partitions) {
      if (const auto index = cluster_.find_partition(name)) {
        least_priority_[*index] = std::min(least_priority_[*index], job.priority);
      }
    }
  }

  /// Once all are added: partitions may share nodes.
  void spread() {
    if (std::ranges::count(least_priority_, no_rival) == std::ssize(least_priority_)) return;
    std::vector<std::uint32_t> on_node(cluster_.nodes.size(), no_rival);
    for (PartitionIndex index = 0; index < least_priority_.size(); ++index) {
      for (const NodeIndex node : cluster_.partitions[index].nodes) {
        on_node[node] = std::min(on_node[node], least_priority_[index]);
      }
    }
    for (PartitionIndex index = 0; index < least_priority_.size(); ++index) {
      for (const NodeIndex node : cluster_.partitions[index].nodes) {
        least_priority_[index] = std::min(least_priority_[index], on_node[node]);
      }
    }
  }

  [[nodiscard]] bool could_overtake(const Job& job, const Offer& offer) const {
    return std::ranges::any_of(offer.options, [&](const Option& option) {
      return least_priority_[option.partition] < job.priority;
    });
  }

 private:
  const Cluster& cluster_;
  std::vector<std::uint32_t> least_priority_;
};

std::shared_ptr<const Prospect> prospect_of(const Job& job, const Table& table,
                                            const QueuePlan* previous, Time now) {
  if (previous != nullptr && previous->site == table.site) {
    const auto known = std::ranges::lower_bound(previous->prospects, job.id, {},
                                                [](const auto& entry) { return entry.first; });
    if (known != previous->prospects.end() && known->second->detail == job.detail) {
      return known->second;
    }
  }
  const Site& site = *table.site;
  const JobDetail& detail = *job.detail;
  Prospect prospect{.detail = job.detail, .is_gathered = is_gathered(job)};
  if (detail.queued_tasks.empty() && !detail.mark.has("widened") &&
      may_move(job, site.settings.policy)) {
    Offer offer = offer_to_queued(table, job, now);
    if (may_gather(site, offer)) prospect.offer = std::move(offer);
  }
  return std::make_shared<const Prospect>(std::move(prospect));
}

/// One that we pinned or released has had its turn.
bool started_outside_the_plan(const Job& job) {
  return !job.detail->mark.has("pin") && !job.detail->mark.has("released");
}

}  // namespace

void line_up(QueuePlan& plan, const Table& table, const QueuePlan* previous) {
  const Time now = plan.snapshot.queue_read_at;
  Rivals rivals(table.site->cluster);
  Time rival_goes_at = never;
  // So that a queue near the limit is not gathered and released by turns.
  const bool overflowed = previous != nullptr && previous->overflows;
  const std::int32_t most_turns = table.site->settings.gather.max_jobs / (overflowed ? 2 : 1);

  for (const Job& job : plan.snapshot.queue->jobs) {
    if (job.state == JobState::running) {
      const Time counts_until = job.detail->start_at + started_rival_counts_s;
      if (counts_until <= now || !started_outside_the_plan(job)) continue;
      rivals.add(job);
      rival_goes_at = std::min(rival_goes_at, counts_until);
    } else if (waits_for_room(job) && (is_gathered(job) || !(plan.overflows || our_pin(job)))) {
      std::shared_ptr<const Prospect> prospect = prospect_of(job, table, previous, now);
      plan.prospects.emplace_back(job.id, prospect);
      if (!prospect->offer) rivals.add(job);
      if (!prospect->offer && !prospect->is_gathered) continue;
      plan.turns.push_back({.job = &job, .prospect = std::move(prospect)});
      plan.overflows = std::ssize(plan.turns) > most_turns;
    }
  }
  std::ranges::stable_sort(plan.turns, std::greater(),
                           [](const Turn& turn) { return turn.job->priority; });

  rivals.spread();
  for (Turn& turn : plan.turns) {
    const std::optional<Offer>& offer = turn.prospect->offer;
    if (!plan.overflows && offer && !rivals.could_overtake(*turn.job, *offer)) continue;
    turn.verdict = Turn::Verdict::is_left;
    plan.good_until = rival_goes_at;
  }
}

}  // namespace sjp
