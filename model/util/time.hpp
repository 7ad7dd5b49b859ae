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

/// From `since` until before `until`.
struct Period {
  Time since = -never;
  Time until = never;

  bool operator==(const Period&) const = default;

  [[nodiscard]] bool contains(Time time) const { return time >= since && time < until; }
};

}  // namespace sjp
