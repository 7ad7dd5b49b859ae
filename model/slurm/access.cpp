#include "model/slurm/access.hpp"

#include <algorithm>

#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Slurm looks at the denied only if none are allowed by name.
bool admits(const Names& allowed, const Names& denied, std::span<const std::string_view> names) {
  const auto is_named = [&](const std::string& listed) {
    return std::ranges::any_of(names, [&](auto name) { return equal_ignoring_case(listed, name); });
  };
  return allowed.empty() ? std::ranges::none_of(denied, is_named)
                         : std::ranges::any_of(allowed, is_named);
}

}  // namespace

bool admits_qos(const Partition& partition, std::string_view qos) {
  return admits(partition.allow_qos, partition.deny_qos, {&qos, 1});
}

bool admits_account(const Cluster& cluster, const Partition& partition,
                    std::span<const std::string_view> accounts) {
  // From Slurm 23.02, an account that is named stands for those below it too.
  if (cluster.version < SlurmVersion{23, 2} && !accounts.empty()) accounts = accounts.first(1);
  return admits(partition.allow_accounts, partition.deny_accounts, accounts);
}

bool is_special_purpose(const Cluster& cluster, const Partition& partition) {
  if (partition.is_default) return false;
  const Partition& usual = cluster.partitions[cluster.default_partition().value_or(0)];
  return !special_use_of(cluster, partition).empty() || partition.gated ||
         (!partition.allow_groups.empty() && partition.allow_groups != usual.allow_groups);
}

}  // namespace sjp
