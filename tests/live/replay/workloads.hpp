// Synthetic traces for tests/live/machines/small.conf, short enough for a sped-up real Slurm.
#pragma once

#include "model/study/trace.hpp"

namespace sjp {

/// `busy` is six hours of one-node jobs of many shapes. `memory-bound` is three hours in which runs
/// of jobs with much memory queue ahead of small ones. Throws `UsageError` for any other name.
[[nodiscard]] Trace replay_workload(std::string_view name);

}  // namespace sjp
