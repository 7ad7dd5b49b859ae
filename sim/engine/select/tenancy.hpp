// Who runs on each node, for `ExclusiveUser` and `MaxCPUsPerNode`.
#pragma once

#include "sim/engine/select/allocations.hpp"

namespace sjp::engine {

struct UserInPartition {
  /// As in `Owner`.
  std::uint32_t user = 0;
  PartitionIndex partition = 0;
};

class Tenancy {
 public:
  explicit Tenancy(const Cluster& cluster);

  /// Whether any partition has either setting. Otherwise nothing need be counted.
  [[nodiscard]] bool matters() const { return keeps_users_apart_ || caps_cpus_; }
  /// Jobs that ask alike may then differ in their room.
  [[nodiscard]] bool keeps_users_apart() const { return keeps_users_apart_; }

  /// A hold begins, or with a `sign` of -1 ends.
  void count(HoldKey key, UserInPartition tenant, std::span<const NodeAllocation> shares,
             std::int32_t sign);
  /// Takes out what the jobs that run now keep from this one. Like Slurm's backfill, it does not
  /// look ahead to when another user will have left a node.
  void narrow(UserInPartition tenant, const Shape& shape, UsableNodes& room) const;

 private:
  struct Users {
    /// The jobs of each.
    std::map<std::uint32_t, std::int32_t> jobs;
    /// Those of partitions with `ExclusiveUser`.
    std::int32_t exclusive_jobs = 0;
  };

  const Cluster& cluster_;
  bool keeps_users_apart_ = false;
  bool caps_cpus_ = false;
  /// By node.
  std::vector<Users> users_;
  /// By partition; empty for one without `MaxCPUsPerNode`.
  std::vector<CpuAllowance> allowances_;
};

}  // namespace sjp::engine
