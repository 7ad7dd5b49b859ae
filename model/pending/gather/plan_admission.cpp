#include "model/pending/gather/plan_admission.hpp"

#include <algorithm>

#include "model/pending/job_move.hpp"

namespace sjp {
namespace {

constexpr std::uint32_t no_priority = std::numeric_limits<std::uint32_t>::max();
/// Where such jobs start at once they never show as waiting, and they tend to keep coming.
constexpr Seconds started_job_counts_s = hour_s;

/// The jobs that Slurm starts wherever it finds room, knowing nothing of our plan.
class UnmanagedJobs {
 public:
  explicit UnmanagedJobs(const Cluster& cluster)
      : cluster_(cluster), least_priority_(cluster.partitions.size(), no_priority) {}

  void add(const Job& job) {
    for (const std::string& name : job.detail->request.partitions) {
      if (const auto index = cluster_.find_partition(name)) {
        least_priority_[*index] = std::min(least_priority_[*index], job.priority);
      }
    }
  }

  /// Once all are added: partitions may share nodes.
  void spread() {
    if (std::ranges::count(least_priority_, no_priority) == std::ssize(least_priority_)) return;
    std::vector<std::uint32_t> on_node(cluster_.nodes.size(), no_priority);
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

  [[nodiscard]] bool could_overtake(const Job& job, const Eligibility& eligible) const {
    return std::ranges::any_of(eligible.options, [&](const EligiblePartition& option) {
      return least_priority_[option.partition] < job.priority;
    });
  }

 private:
  const Cluster& cluster_;
  std::vector<std::uint32_t> least_priority_;
};

std::shared_ptr<const PlanCandidate> candidate_of(const Job& job, const Table& table,
                                                  const QueuePlan* previous, Time now) {
  if (previous != nullptr && previous->site == table.site) {
    const auto known = std::ranges::lower_bound(previous->candidates, job.id, {},
                                                [](const auto& entry) { return entry.first; });
    if (known != previous->candidates.end() && known->second->detail == job.detail &&
        !known->second->is_capped) {
      return known->second;
    }
  }
  const Site& site = *table.site;
  const JobDetail& detail = *job.detail;
  PlanCandidate candidate{.detail = job.detail, .is_gathered = is_gathered(job)};
  if (detail.queued_tasks.empty() && detail.mark.widened.empty() &&
      may_move(job, site.settings.policy)) {
    Eligibility eligible = eligibility_of_queued(table, job, now);
    candidate.is_capped = eligible.is_capped;
    if (may_gather(site, eligible)) candidate.eligible = std::move(eligible);
  }
  return std::make_shared<const PlanCandidate>(std::move(candidate));
}

/// One that we pinned or released has had its turn.
bool started_outside_the_plan(const Job& job) {
  return job.detail->mark.pin.empty() && job.detail->mark.released.empty();
}

}  // namespace

void line_up(QueuePlan& plan, const Table& table, const QueuePlan* previous) {
  const Time now = plan.snapshot.queue_read_at;
  UnmanagedJobs unmanaged(table.site->cluster);
  Time unmanaged_until = never;
  // So that a queue near the limit is not gathered and released by turns.
  const bool overflowed = previous != nullptr && previous->overflows;
  const std::int32_t most_entries = plan.most_jobs / (overflowed ? 2 : 1);
  const auto leaves_all = [&] { return plan.overflows || !plan.aside.empty(); };

  for (const Job& job : plan.snapshot.queue->jobs) {
    if (job.state == JobState::running) {
      const Time counts_until = job.detail->start_at + started_job_counts_s;
      if (counts_until <= now || !started_outside_the_plan(job)) continue;
      unmanaged.add(job);
      unmanaged_until = std::min(unmanaged_until, counts_until);
    } else if (waits_for_room(job) && (is_gathered(job) || !(leaves_all() || our_pin(job)))) {
      std::shared_ptr<const PlanCandidate> candidate = candidate_of(job, table, previous, now);
      plan.candidates.emplace_back(job.id, candidate);
      if (!candidate->eligible) unmanaged.add(job);
      if (!candidate->eligible && !candidate->is_gathered) continue;
      plan.entries.push_back({.job = &job, .candidate = std::move(candidate)});
      plan.overflows = std::ssize(plan.entries) > most_entries;
    }
  }
  std::ranges::stable_sort(plan.entries, std::greater(),
                           [](const PlanEntry& entry) { return entry.job->priority; });

  unmanaged.spread();
  for (PlanEntry& entry : plan.entries) {
    const std::optional<Eligibility>& eligible = entry.candidate->eligible;
    if (!leaves_all() && eligible && !unmanaged.could_overtake(*entry.job, *eligible)) continue;
    entry.verdict = PlanEntry::Verdict::is_left;
    plan.good_until = std::min(plan.good_until, unmanaged_until);
  }
}

}  // namespace sjp
