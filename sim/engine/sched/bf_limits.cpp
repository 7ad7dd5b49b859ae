#include "sim/engine/sched/bf_limits.hpp"

#include <algorithm>

namespace sjp::engine {

template <class Visit>
void BackfillLimits::for_each_count(const Owner& owner, PartitionIndex partition, Visit visit) {
  const auto one = [&visit](std::vector<std::int32_t>& counts, std::size_t at, std::int32_t cap) {
    if (cap <= 0) return;
    if (at >= counts.size()) counts.resize(at + 1);
    visit(counts[at], cap);
  };
  one(by_user_, owner.user, policy_.bf_max_job_user);
  one(by_partition_, partition, policy_.bf_max_job_part);
  one(by_user_and_partition_, (owner.user * partitions_) + partition, policy_.bf_max_job_user_part);
  one(by_association_, owner.in(partition).association, policy_.bf_max_job_assoc);
}

bool BackfillLimits::has_caps() const {
  return std::max({policy_.bf_max_job_user, policy_.bf_max_job_part, policy_.bf_max_job_user_part,
                   policy_.bf_max_job_assoc}) > 0;
}

void BackfillLimits::clear() {
  for (auto* counts : {&by_user_, &by_partition_, &by_user_and_partition_, &by_association_}) {
    std::ranges::fill(*counts, 0);
  }
}

bool BackfillLimits::is_full(const Owner& owner, PartitionIndex partition) {
  bool full = false;
  for_each_count(owner, partition,
                 [&full](std::int32_t count, std::int32_t cap) { full = full || count >= cap; });
  return full;
}

bool BackfillLimits::admit(const Owner& owner, PartitionIndex partition) {
  if (is_full(owner, partition)) return false;
  for_each_count(owner, partition, [](std::int32_t& count, std::int32_t) { ++count; });
  return true;
}

}  // namespace sjp::engine
