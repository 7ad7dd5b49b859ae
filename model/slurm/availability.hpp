// Free resources over time. This knows times and amounts, not jobs.
#pragma once

#include <span>
#include <vector>

#include "model/slurm/tres.hpp"

namespace sjp {

/// What is held on a node from one time until another.
struct Booking {
  /// No job may run into a hold of this priority.
  static constexpr std::uint32_t reserved = std::numeric_limits<std::uint32_t>::max();

  NodeIndex node = 0;
  /// Of a planned start: a job of this priority or more need not respect it.
  std::uint32_t priority = reserved;
  Time from = 0;
  Time until = never;
  Tres held;

  bool operator==(const Booking&) const = default;
};

/// These lists are long, and are compared after every read.
[[nodiscard]] bool operator==(const std::vector<Booking>& one, const std::vector<Booking>& other);

/// What one node has free, from now on.
class Availability {
 public:
  /// It holds until the next step.
  struct Step {
    Time from = 0;
    Tres free;
  };

  Availability(Time now, const Tres& free) : steps_{{now, free}} {}

  /// Begins anew, and keeps its memory.
  void reset(Time now, const Tres& free) { steps_.assign(1, {now, free}); }

  /// For good. What should have come back by now does so in a second.
  void give(Time from, const Tres& amount);
  void take(Time from, Time until, const Tres& amount);

  /// The first time, `latest` at most, from which the need is covered for that long; or `never`.
  [[nodiscard]] Time earliest(const Tres& need, Seconds length_s, Time latest) const;

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }

 private:
  /// The position of a step that begins at that time, or now if it is past.
  std::size_t cut(Time at);

  std::vector<Step> steps_;
};

}  // namespace sjp
