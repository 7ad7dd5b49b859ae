// Rule `partitions-only`: a job whose nodes are Slurm's to find keeps its own partitions, and gains
// others only while they have room for it.
#pragma once

#include "model/placement/select_partitions.hpp"

namespace sjp {

/// The CPUs that the job would hold in the partition if that were empty; zero if it would not fit.
[[nodiscard]] std::int32_t cpus_when_empty(const Site& site, const Eligibility& eligible,
                                           PartitionIndex partition, const Needs& needs);

[[nodiscard]] Choice choose_partitions_only(const Site& site, const Room& room,
                                            const Eligibility& eligible, const JobSpan& span,
                                            Explanation* explanation);

}  // namespace sjp
