// What slurmctld checks when a job is submitted.
#pragma once

#include "sim/engine/engine.hpp"

namespace sjp::engine {

/// The partitions named, in their order, or the default one. Throws `Rejected` for a name that is
/// not known.
[[nodiscard]] std::vector<PartitionIndex> partitions_of(const Cluster& cluster,
                                                        const Request& request);

/// Throws `Rejected` where Slurm would refuse the job.
void check_submission(Engine& engine, const Request& request, const Owner& owner,
                      std::span<const PartitionIndex> partitions, Seconds limit_s);

}  // namespace sjp::engine
