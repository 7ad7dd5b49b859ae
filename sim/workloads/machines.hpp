// Clusters that need no slurm.conf.
#pragma once

#include "model/slurm_policy.hpp"

namespace sjp {

/// The weights in force when there is no slurm.conf.
[[nodiscard]] PriorityPolicy default_priority();

/// `count` nodes, n1 and up, in one partition, `main`. Without memory in `each`, none is counted.
[[nodiscard]] Cluster uniform_cluster(std::int32_t count, const Resources& each);

/// 16 nodes of 8 CPUs and 2 GPUs.
[[nodiscard]] SlurmConf lab_machine();

/// 15 nodes of 2.6 to 10.4 GB a CPU, in two slim and two fat partitions.
[[nodiscard]] SlurmConf slim_fat_machine();

}  // namespace sjp
