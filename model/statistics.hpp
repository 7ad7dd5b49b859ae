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

/// The same as a share of the baseline's mean; nothing if that is zero.
[[nodiscard]] std::optional<Estimate> paired_change(std::span<const double> samples,
                                                    std::span<const double> baseline);

/// Interpolates between the two nearest values. Zero if there are none.
[[nodiscard]] double quantile(std::span<const double> ascending, double share);

}  // namespace sjp
