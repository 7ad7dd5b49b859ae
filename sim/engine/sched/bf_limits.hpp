// `bf_max_job_user`, `bf_max_job_part`, `bf_max_job_user_part` and `bf_max_job_assoc`.
#pragma once

#include "model/slurm/scheduler_config.hpp"
#include "sim/engine/priority/accounts.hpp"

namespace sjp::engine {

/// How many jobs one backfill cycle has looked at, for each group that has a cap.
class BackfillLimits {
 public:
  BackfillLimits(const SchedulerPolicy& policy, std::size_t partitions)
      : policy_(policy), partitions_(partitions) {}

  [[nodiscard]] bool has_caps() const;
  void clear();
  [[nodiscard]] bool is_full(const Owner& owner, PartitionIndex partition);
  /// Counts one job more, unless a group of its is full.
  bool admit(const Owner& owner, PartitionIndex partition);

 private:
  template <class Visit>
  void for_each_count(const Owner& owner, PartitionIndex partition, Visit visit);

  const SchedulerPolicy& policy_;
  std::size_t partitions_;
  std::vector<std::int32_t> by_user_;
  std::vector<std::int32_t> by_partition_;
  std::vector<std::int32_t> by_user_and_partition_;
  std::vector<std::int32_t> by_association_;
};

}  // namespace sjp::engine
