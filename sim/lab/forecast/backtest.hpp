// Forecasts made at past moments of a record, and how they turned out.
#pragma once

#include "sim/lab/forecast/past_errors.hpp"
#include "sim/lab/forecast/recorded_queue.hpp"

namespace sjp {

/// From the last submissions of the period, as many as the effort allows. It moves the queue on,
/// but not as far as the period's end.
[[nodiscard]] PastErrors learn_errors(RecordedQueue& queue, ForwardRun& runs,
                                      const RunHistory& history, Period period,
                                      const Effort& effort);

struct ForecastScore {
  /// The figures are of these, and mean nothing if there are none.
  std::int64_t jobs = 0;
  /// Infinite if most had no start.
  double median_error_s = 0;
  double by_limits_median_error_s = 0;
  double median_range_s = 0;
  double range_covers = 0;
  /// The share that started before their range.
  double started_before = 0;
};

struct ForecastTest {
  /// Of the jobs that had to wait: as they became eligible, and as they had waited for a while.
  ForecastScore at_submission;
  ForecastScore later;
  /// All that had to wait. On a record that would take too long, only every so many are tested.
  std::int64_t waiting_jobs = 0;
};

/// `progress` is told how many moments are done, and of how many.
[[nodiscard]] ForecastTest test_forecast(
    const Scenario& scenario, const std::function<void(std::int64_t, std::int64_t)>& progress = {});

}  // namespace sjp
