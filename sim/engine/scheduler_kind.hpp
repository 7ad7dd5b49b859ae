#pragma once

#include <cstdint>

namespace sjp {

/// The model of slurmctld, or the textbook's EASY backfill.
enum class SchedulerKind : std::uint8_t { slurm, easy };

}  // namespace sjp
