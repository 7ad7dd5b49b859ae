// What replicas allow one to say.
#pragma once

#include <optional>
#include <span>

namespace sjp {

struct Estimate {
  double mean = 0;
  /// Half the width of the 95% interval. One sample gives none.
  std::optional<double> margin;

  /// The interval lies wholly on one side of zero.
  [[nodiscard]] bool excludes_zero() const;
};

/// By Student's t.
[[nodiscard]] Estimate estimate(std::span<const double> samples);

/// `samples` less `baseline`, pair by pair, which cancels what a replica does to both.
[[nodiscard]] Estimate paired_difference(std::span<const double> samples,
                                         std::span<const double> baseline);

/// The same estimate, from so many samples, as one of several that are all tested: its margin is
/// widened so that all of their intervals hold together at 95%.
[[nodiscard]] Estimate as_one_of(std::size_t tests, Estimate one, std::size_t samples);

/// One mean over another, less one.
struct RelativeChange {
  struct Interval {
    double low = 0;
    double high = 0;
  };

  double share = 0;
  /// The interval of the paired difference excludes zero. One sample cannot tell.
  std::optional<bool> significant;
  /// At 95%. There is none if the baseline's own interval reaches zero.
  std::optional<Interval> interval;
};

/// Of figures that are never negative. Nothing if the baseline's mean is zero.
[[nodiscard]] std::optional<RelativeChange> paired_change(std::span<const double> samples,
                                                          std::span<const double> baseline);

/// Interpolates between the two nearest values. Zero if there are none.
[[nodiscard]] double quantile(std::span<const double> ascending, double share);

}  // namespace sjp
