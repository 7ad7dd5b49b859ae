// Moments and stretches of time.
#pragma once

#include <cstdint>
#include <limits>

namespace sjp {

/// Calendar time in whole seconds: since the epoch, or on a trace's own clock.
using Time = std::int64_t;
using Seconds = std::int64_t;

/// Both leave headroom, so that adding a time limit to a time never overflows.
inline constexpr Time never = std::numeric_limits<Time>::max() / 4;
inline constexpr Seconds unlimited = never;

inline constexpr Seconds minute_s = 60;
inline constexpr Seconds hour_s = 60 * minute_s;
inline constexpr Seconds day_s = 24 * hour_s;

}  // namespace sjp
