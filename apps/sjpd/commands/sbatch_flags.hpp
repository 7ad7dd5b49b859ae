// sbatch's command line as the submit hook would see it, for `sjpctl place`.
#pragma once

#include "model/slurm/job_request.hpp"

namespace sjp {

/// Throws `UsageError` for a flag that it does not know, rather than guess at its effect.
[[nodiscard]] Request parse_sbatch_flags(const Names& words, std::uint32_t uid, Time now);

/// The hook's `part_list`: the partitions that this user's groups admit.
[[nodiscard]] Names partitions_open_to(std::uint32_t uid, const Cluster& cluster);

}  // namespace sjp
