#include "model/turns.hpp"

#include <algorithm>

#include "model/move.hpp"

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

  /// One that was pinned by us has had its turn.
  void add(const Job& job) {
    const Mark& mark = job.detail->mark;
    if (mark.has("pin") || mark.has("released")) return;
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
    prospect.starves_at = starves_at(job, site);
  }
  return std::make_shared<const Prospect>(std::move(prospect));
}

}  // namespace

void line_up(QueuePlan& plan, const Table& table, const QueuePlan* previous) {
  const Time now = plan.snapshot.queue_read_at;
  Rivals rivals(table.site->cluster);
  std::vector<const Job*> waiting;
  std::int32_t places = table.site->settings.gather.max_jobs;
  Time rival_goes_at = never;
  for (const Job& job : plan.snapshot.queue->jobs) {
    const Time counts_until = job.detail->start_at + started_rival_counts_s;
    if (job.state == JobState::running && counts_until > now && !job.detail->mark.has("pin")) {
      rivals.add(job);
      rival_goes_at = std::min(rival_goes_at, counts_until);
    } else if (waits_for_room(job)) {
      const bool gathered = is_gathered(job);
      if (gathered || !our_pin(job)) waiting.push_back(&job);
      places -= gathered ? 1 : 0;
    }
  }
  std::ranges::stable_sort(waiting, std::greater(), &Job::priority);

  for (const Job* job : waiting) {
    if (job->detail->mark.empty() || (places <= 0 && !our_pin(*job))) {
      rivals.add(*job);
      continue;
    }
    std::shared_ptr<const Prospect> prospect = prospect_of(*job, table, previous, now);
    plan.prospects.emplace_back(job->id, prospect);
    if (prospect->offer || prospect->is_gathered) {
      places -= prospect->is_gathered ? 0 : 1;
      plan.turns.push_back({.job = job, .prospect = std::move(prospect)});
    } else {
      rivals.add(*job);
    }
  }
  std::ranges::sort(plan.prospects, {}, [](const auto& entry) { return entry.first; });

  rivals.spread();
  for (Turn& turn : plan.turns) {
    const Prospect& prospect = *turn.prospect;
    if (prospect.offer && !rivals.could_overtake(*turn.job, *prospect.offer)) continue;
    const bool is_left = !prospect.offer || prospect.starves_at <= now;
    if (is_left) turn.verdict = Turn::Verdict::is_left;
    plan.good_until = std::min(plan.good_until, is_left ? rival_goes_at : prospect.starves_at);
  }
}

}  // namespace sjp
