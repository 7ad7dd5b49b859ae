// Gathering. Slurm's backfill keeps whole nodes for each job that waits, in each of
// its partitions. A gathered job waits on one holding node, so that Slurm keeps only that, and this
// plan keeps the CPUs and memory that the job needs.
#pragma once

#include <algorithm>

#include "model/placement/select_partitions.hpp"

namespace sjp {

/// What was worked out for a job, and holds for as long as the job and the site do not change.
struct PlanCandidate {
  std::shared_ptr<const JobDetail> detail;
  /// Nothing if the job cannot be gathered.
  std::optional<Eligibility> eligible;
  bool is_gathered = false;
  /// A CPU cap kept it out, so it is worked out again each time.
  bool is_capped = false;
};

struct PlanEntry {
  enum class Verdict : std::uint8_t { starts, waits, is_left };

  const Job* job = nullptr;
  std::shared_ptr<const PlanCandidate> candidate;
  Verdict verdict = Verdict::waits;
  /// Of a job that starts.
  std::optional<Choice> choice;
  /// Of one that waits: where and from when room is kept for it, unless that is `never`.
  NodeIndex node = 0;
  Time start_at = never;
};

struct QueuePlan {
  /// What it was worked out from.
  std::shared_ptr<const Site> site;
  Snapshot snapshot;
  std::shared_ptr<const QueueSummary> summary;
  /// Time alone changes nothing before then.
  Time good_until = never;

  /// By falling priority.
  std::vector<PlanEntry> entries;
  /// Rule `stands-aside`: why all jobs are left to Slurm, or empty.
  std::string_view aside;
  /// How many jobs may be gathered now.
  std::int32_t most_jobs = 0;
  /// More jobs wait than may be gathered, so all are left to Slurm, and not all have an entry.
  bool overflows = false;
  /// The entries that are not left to Slurm, ascending.
  std::vector<JobId> steered;
  /// For each node, what is free once the jobs that start have theirs. Empty if none is steered.
  std::vector<Tres> left;
  /// What the waiting jobs will need of that. In order of node.
  std::vector<Hold> bookings;
  /// In order of id.
  std::vector<std::pair<JobId, std::shared_ptr<const PlanCandidate>>> candidates;

  [[nodiscard]] bool steers(JobId id) const { return std::ranges::binary_search(steered, id); }
  /// Null if the job has none.
  [[nodiscard]] const PlanEntry* entry_of(JobId id) const;
};

/// `table` is that of the snapshot, without a plan. `previous` may be null.
[[nodiscard]] QueuePlan plan_queue(const Snapshot& snapshot, const Table& table,
                                   const QueuePlan* previous);

/// Leaves in the room only what a new job can have without delaying one that waits.
void keep_to(const QueuePlan& plan, Room& room);

}  // namespace sjp
