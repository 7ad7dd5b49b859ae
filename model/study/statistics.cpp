#include "model/study/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <vector>

namespace sjp {
namespace {

/// The point of Student's t that has `tail` above it.
double student_t(std::size_t degrees_of_freedom, double tail = 0.025) {
  // Without long doubles it is quicker, and the same on every processor.
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Policy> t(
      static_cast<double>(degrees_of_freedom));
  return boost::math::quantile(t, 1 - tail);
}

}  // namespace

bool Estimate::excludes_zero() const { return margin && std::abs(mean) > *margin; }

Estimate estimate(std::span<const double> samples) {
  if (samples.empty()) return {};
  const auto count = static_cast<double>(samples.size());
  Estimate result{.mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count};
  if (samples.size() == 1) return result;
  double squares = 0;
  for (const double sample : samples) squares += (sample - result.mean) * (sample - result.mean);
  result.margin = student_t(samples.size() - 1) * std::sqrt(squares / (count - 1) / count);
  return result;
}

Estimate paired_difference(std::span<const double> samples, std::span<const double> baseline) {
  std::vector<double> differences(std::min(samples.size(), baseline.size()));
  for (std::size_t i = 0; i < differences.size(); ++i) differences[i] = samples[i] - baseline[i];
  return estimate(differences);
}

Estimate as_one_of(std::size_t tests, Estimate one, std::size_t samples) {
  if (one.margin && samples > 1) {
    *one.margin *=
        student_t(samples - 1, 0.025 / static_cast<double>(tests)) / student_t(samples - 1);
  }
  return one;
}

// The interval is Fieller's: every ratio r for which the interval of (sample - r * baseline) has
// zero. It allows for the doubt in the baseline, and agrees with the paired difference at r = 1.
std::optional<RelativeChange> paired_change(std::span<const double> samples,
                                            std::span<const double> baseline) {
  const Estimate x = estimate(baseline);
  if (x.mean <= 0) return std::nullopt;
  const Estimate y = estimate(samples);
  const Estimate difference = paired_difference(samples, baseline);
  RelativeChange change{.share = difference.mean / x.mean};
  if (!difference.margin) return change;
  change.significant = difference.excludes_zero();

  // The ends are the roots of a r^2 - 2 b r + c.
  const double xx = *x.margin * *x.margin;
  const double yy = *y.margin * *y.margin;
  const double a = x.mean * x.mean - xx;
  const double b = x.mean * y.mean - (xx + yy - *difference.margin * *difference.margin) / 2;
  const double c = y.mean * y.mean - yy;
  if (a <= 0) return change;
  const double root = std::sqrt(std::max(0.0, b * b - a * c));
  change.interval = {std::max(0.0, (b - root) / a) - 1, (b + root) / a - 1};
  return change;
}

double quantile(std::span<const double> ascending, double share) {
  if (ascending.empty()) return 0;
  const double rank = share * static_cast<double>(ascending.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  const std::size_t above = std::min(below + 1, ascending.size() - 1);
  return ascending[below] + (rank - std::floor(rank)) * (ascending[above] - ascending[below]);
}

}  // namespace sjp
