// Whom a partition lets in. The hook, the daemon and the model of Slurm all ask here.
#pragma once

#include <span>

#include "model/slurm/cluster.hpp"

namespace sjp {

/// `AllowQos` and `DenyQos`.
[[nodiscard]] bool admits_qos(const Partition& partition, std::string_view qos);

/// `AllowAccounts` and `DenyAccounts`. The job's account comes first, and then those above it.
[[nodiscard]] bool admits_account(const Cluster& cluster, const Partition& partition,
                                  std::span<const std::string_view> accounts);

/// Users go there only by choice: it has a special use, or is closed to some whom the default
/// partition admits. This stands in for the user's groups where those are not known.
[[nodiscard]] bool is_special_purpose(const Cluster& cluster, const Partition& partition);

}  // namespace sjp
