// How much more of a partition the jobs under their caps are likely to want, from how that has
// lately risen.
#pragma once

#include <array>
#include <deque>
#include <optional>

#include "model/util/time.hpp"

namespace sjp {

/// Of a partition's CPUs, memory and GPUs.
using Shares = std::array<double, 3>;

class Demand {
 public:
  static constexpr Seconds step_s = 5 * minute_s;

  /// What such jobs hold or wait for now. The last value stands for the steps in between.
  void record(const Shares& wanted, Time now);

  /// The median, over the last week, of the rise from one moment until the highest point within
  /// that time. It is zero until so long has been recorded.
  [[nodiscard]] Shares likely_rise(Seconds within_s) const;

 private:
  [[nodiscard]] Shares median_rise(std::size_t steps) const;

  std::deque<Shares> wanted_;
  Time last_step_ = 0;
  /// For each doubling of the time, from one step. It is kept for an hour.
  mutable std::array<std::optional<Shares>, 10> rises_;
};

}  // namespace sjp
