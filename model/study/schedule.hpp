// What ran where and when: in one simulated run, or in a site's record.
#pragma once

#include <memory>
#include <span>

#include "model/slurm/cluster.hpp"
#include "model/study/coverage.hpp"

namespace sjp {

struct ScheduledJob {
  /// A position in `Trace::jobs`.
  std::uint32_t job = 0;
  PartitionIndex partition = 0;
  Time start_at = 0;
  Time end_at = 0;
  /// The limit that it ran under, which may be the partition's, or `unlimited`.
  Seconds limit_s = 0;
  /// Its stretch of `Schedule::shares`.
  std::uint32_t first_share = 0;
  std::uint32_t share_count = 0;
  /// How long it ran before it was preempted and requeued.
  std::int32_t earlier_run_s = 0;
  std::uint16_t preemptions = 0;
  /// It ended by preemption, so its work was lost.
  bool is_lost = false;
  /// It started ahead of a job of higher priority.
  bool backfilled = false;

  bool operator==(const ScheduledJob&) const = default;
};

struct UnschedulableJob {
  /// A position in `Trace::jobs`.
  std::uint32_t job = 0;
  /// Without the job's own figures, so that jobs can be counted by reason.
  std::string reason;

  bool operator==(const UnschedulableJob&) const = default;
};

/// A stretch in which a job was suspended: it kept its memory, and used no CPU.
struct Suspension {
  /// A position in `Schedule::jobs`.
  std::uint32_t job = 0;
  Time from = 0;
  Time until = never;
};

/// A stretch of one job's time in the queue.
struct QueuedTime {
  /// A position as for `Trace::at`.
  std::uint32_t job = 0;
  Period period;
};

/// What came to light when a record was laid on the machine of its slurm.conf.
struct RecordFit {
  /// The runs whose nodes the trace does not give, and those of them that then found no room.
  std::int64_t placed = 0;
  std::int64_t squeezed = 0;
  /// Named in `NodeList`, and not in slurm.conf; each with the most that one job held there.
  std::map<std::string, BasicTres> unknown_nodes;
  /// The most that was in use at once: in all, and by node of the jobs known to have only that.
  Tres peak;
  std::vector<Tres> peak_on;
};

/// Each job of the trace is in `jobs` or in `unschedulable`.
struct Schedule {
  /// Nothing for a replay.
  std::optional<RecordFit> record;
  /// The machine that the indices refer to: under `pooled`, the one large node.
  std::shared_ptr<const Cluster> cluster;
  /// In order of start. Of a job that was requeued, this is the last run, and `requeued` has the
  /// others.
  std::vector<ScheduledJob> jobs;
  std::vector<ScheduledJob> requeued;
  std::vector<Suspension> suspensions;
  std::vector<NodeAllocation> shares;
  /// In the trace's order.
  std::vector<UnschedulableJob> unschedulable;
  /// The waits of the trace's jobs that never started. In a replay, one ends if the job could.
  std::vector<QueuedTime> unstarted;
  /// When a replay held a job that could start, as the record shows that something did.
  std::vector<QueuedTime> given;
  /// What this run could not model, beyond `SlurmConf::warnings`.
  Names warnings;
  /// Of the jobs that are measured. Empty without sjp, and where it only lends.
  Coverage coverage;

  /// In ascending order of node.
  [[nodiscard]] std::span<const NodeAllocation> shares_of(const ScheduledJob& job) const {
    return {shares.data() + job.first_share, job.share_count};
  }
};

}  // namespace sjp
