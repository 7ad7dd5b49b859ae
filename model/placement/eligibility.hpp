// All that can be said of a job before free space is looked at.
#pragma once

#include "model/placement/partition_access.hpp"
#include "model/placement/place.hpp"

namespace sjp {

/// A partition that the job may use, and that is big enough.
struct EligiblePartition {
  PartitionIndex partition = 0;
  /// Parallel to the partition's kinds of node: what the job would hold on one, if it could.
  std::vector<std::optional<Tres>> needs;

  bool operator==(const EligiblePartition&) const = default;
};

/// The user's `--nodelist` and `--exclude`.
struct NodeFilter {
  /// Both ascending. An empty `only` admits all.
  std::vector<NodeIndex> only;
  std::vector<NodeIndex> without;

  [[nodiscard]] bool empty() const { return only.empty() && without.empty(); }
  [[nodiscard]] bool admits(NodeIndex node) const;
};

struct Eligibility {
  Decline decline = Decline::none;
  /// By falling tier, and then as configured. Never empty unless declined.
  std::vector<EligiblePartition> options;
  NodeFilter nodes;
  /// On the first node that could hold the job.
  Tres size;
  Seconds limit_s = 0;
  /// Why the job gets no pin, or empty.
  std::string_view no_pin;
  bool drops_user_nodes = false;
  /// Its partitions must not change once it is queued (rule `guard`).
  bool moving_loses_age = false;
};

/// The reasons of rule `declines` that need no table.
[[nodiscard]] Decline decline_of(const Request& request, const PolicySettings& policy);

/// `queued_in` is empty at submission. For a queued job it names the partitions that stand for the
/// job's own, and `request` is `as_submitted`.
[[nodiscard]] Eligibility eligibility_of(const Table& table, const Request& request,
                                         const Names& queued_in, Time now,
                                         Explanation* explanation = nullptr);

[[nodiscard]] Names partition_names(const Site& site, const std::vector<PartitionIndex>& indexes);

}  // namespace sjp
