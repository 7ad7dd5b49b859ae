// Seeded random draws. The standard's distributions differ from one library to the next, and a
// seed must name the same workload everywhere.
#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <numbers>

namespace sjp {

class Draws {
 public:
  explicit Draws(std::uint64_t seed) : state_(seed) {}

  /// In (0, 1), from SplitMix64.
  double uniform() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    bits ^= bits >> 31U;
    return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
  }

  /// From 0 up to, but without, `count`.
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(count));
  }

  double exponential(double mean) { return -mean * std::log(uniform()); }

  double normal(double mean, double deviation) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return mean + deviation * radius * std::cos(2 * std::numbers::pi * uniform());
  }

  double log_normal(double mu, double sigma) { return std::exp(normal(mu, sigma)); }

  template <class Range>
  const auto& one_of(const Range& choices) {
    return choices[below(std::size(choices))];
  }

  /// Of choices whose `share` members sum to 1.
  template <class Range>
  const auto& by_share(const Range& choices) {
    double left = uniform();
    for (const auto& choice : choices) {
      left -= choice.share;
      if (left < 0) return choice;
    }
    return *std::rbegin(choices);
  }

 private:
  std::uint64_t state_;
};

}  // namespace sjp
