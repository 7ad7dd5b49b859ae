// Clusters that need no file, as lines of slurm.conf, so that `--set` works on them as on any.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

/// 16 nodes of 8 CPUs and 2 GPUs, under the priority weights that apply when there is no
/// slurm.conf.
[[nodiscard]] std::string_view lab_conf();

/// 15 nodes of 2.6 to 10.4 GB a CPU, in two slim and two fat partitions.
[[nodiscard]] std::string_view slim_fat_conf();

/// 16 nodes without GPUs and 8 with four each, in one partition.
[[nodiscard]] std::string_view gpu_mix_conf();

/// Replaces the machine with `count` nodes, n1 and up, in one partition, `main`. Without memory in
/// `each`, none is counted.
void make_uniform(Cluster& cluster, std::int32_t count, const Tres& each);

}  // namespace sjp
