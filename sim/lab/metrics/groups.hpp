// The group that a job belongs to, under each grouping.
#pragma once

#include "model/study/run_metrics.hpp"
#include "model/study/schedule.hpp"
#include "model/study/trace.hpp"

namespace sjp {

/// As `GroupMetrics::rank`, in the order of `all_groupings`.
using GroupRanks = std::array<std::uint32_t, all_groupings.size()>;

[[nodiscard]] GroupRanks ranks_of(const Trace& trace, const ScheduledJob& ran);
[[nodiscard]] std::string group_name(Grouping grouping, std::uint32_t rank, const Trace& trace,
                                     const Cluster& cluster);

/// Of a day since the epoch: its date, or its number on a trace without a calendar.
[[nodiscard]] std::string day_name(std::int64_t day, const Trace& trace);

}  // namespace sjp
