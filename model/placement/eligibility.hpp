// All that can be said of a job before free space is looked at.
#pragma once

#include "model/placement/explanation.hpp"
#include "model/placement/filter/filter.hpp"
#include "model/slurm/job_size.hpp"
#include "model/slurm/node_set.hpp"

namespace sjp {

/// A partition that the job may use, and that is big enough.
struct EligiblePartition {
  PartitionIndex partition = 0;
  Needs needs;
  /// The share of it that must stay free (rule `keep-free`).
  double keep_free = 0;

  bool operator==(const EligiblePartition&) const = default;
};

struct Eligibility {
  Decline decline = Decline::none;
  /// By falling tier, and then as configured. Never empty unless declined.
  std::vector<EligiblePartition> options;
  /// Those that it may have only while it is pinned there (rule `keep-free`).
  std::vector<EligiblePartition> overflow;
  /// Of the partitions that it would have without us, those that could run it once they are up.
  std::vector<PartitionIndex> home;
  /// What the user's `--nodelist`, `--exclude` and `--constraint` leave, if there are any.
  std::optional<NodeSet> allowed;
  /// On the first node that could hold the job.
  Tres size;
  /// Of a job under rule `partitions-only`. Its `size` is then that of all its nodes, and its needs
  /// are the least that it takes of one.
  std::optional<JobSize> spread;
  Seconds limit_s = 0;
  /// Why the job gets no pin, or empty.
  std::string_view no_pin;
  /// That reason is a CPU cap, and so goes as other jobs end.
  bool is_capped = false;
  bool drops_user_nodes = false;
  /// Its partitions must not change once it is queued (rule `guard`).
  bool moving_loses_age = false;

  [[nodiscard]] bool admits(NodeIndex node) const { return !allowed || allowed->contains(node); }
};

/// At submission `queued_in` is `routed_to`. For a queued job it names the partitions that stand
/// for the job's own, and `request` is `as_submitted`.
[[nodiscard]] Eligibility eligibility_of(const Table& table, const Request& request,
                                         const Names& queued_in, Time now,
                                         Explanation* explanation = nullptr);

[[nodiscard]] Names partition_names(const Site& site, const std::vector<PartitionIndex>& indexes);

}  // namespace sjp
