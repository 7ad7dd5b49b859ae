#pragma once

#include <algorithm>

#include "model/util/time.hpp"

namespace sjp {

/// A job that has waited longer than this has had to wait.
inline constexpr Seconds least_real_wait_s = 5 * minute_s;

/// All three are `never` if no start can be foreseen.
struct StartForecast {
  /// Of the jobs that have to wait, 8 in 10 start between the first and the last.
  Time early_at = never;
  Time likely_at = never;
  Time late_at = never;

  bool operator==(const StartForecast&) const = default;
};

/// For a job that is not eligible until then.
[[nodiscard]] inline StartForecast not_before(const StartForecast& forecast, Time at) {
  return {std::max(forecast.early_at, at), std::max(forecast.likely_at, at),
          std::max(forecast.late_at, at)};
}

}  // namespace sjp
