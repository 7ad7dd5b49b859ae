// What a decision wants done to the controller. Only the updater carries it out.
#pragma once

#include "model/slurm/accounting.hpp"
#include "model/slurm/queue.hpp"

namespace sjp {

/// All that we ever write to a job.
struct JobFields {
  Names partitions;
  Names nodelist;
  Names exclude;
  std::string qos;
  std::string admin_comment;
};

[[nodiscard]] JobFields fields_of(const Request& request);

/// Lists compare as sets, since Slurm reorders them.
[[nodiscard]] bool same_fields(const JobFields& one, const JobFields& other);

enum class ChangeKind : std::uint8_t {
  move,
  widen,
  flex,
  release,
  unflex,
  undo,
  /// The comment alone, written again: it restores age priority, and shows whether the guard runs.
  touch,
};

[[nodiscard]] std::string_view to_string(ChangeKind kind);

/// Whether it takes back something of ours, which goes on in `advise` and when disabled.
[[nodiscard]] bool takes_back(ChangeKind kind);

struct JobChange {
  JobId job;
  ChangeKind kind = ChangeKind::move;
  /// The change holds only while the job is pending and has these.
  JobFields before;
  JobFields after;
  /// One clause for the journal, such as "its pin on n3 had not started after 60 s".
  std::string why;

  [[nodiscard]] bool sets_pin() const;
  /// A change of partition or QOS, after which Slurm leaves out the job's age for a while.
  [[nodiscard]] bool drops_age() const;
};

/// A mark may name a partition that has since been deleted, for which Slurm would refuse the
/// change.
void drop_unknown_partitions(JobChange& change, const Cluster& cluster);

/// What one look at a snapshot decided.
struct ChangeSet {
  std::vector<JobChange> changes;
  /// Until then the same snapshot would give nothing more.
  Time look_again_at = never;
};

struct QosChange {
  std::string qos;
  CpuCaps before;
  CpuCaps after;
};

}  // namespace sjp
