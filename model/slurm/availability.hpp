// One node's free space from now on. It knows times and amounts, not jobs.
#pragma once

#include <span>
#include <vector>

#include "model/slurm/tres.hpp"

namespace sjp {

class Timeline {
 public:
  /// It holds until the next step.
  struct Step {
    Time from = 0;
    Tres free;
  };

  Timeline(Time now, const Tres& free) : steps_{{now, free}} {}

  /// For good. What should have come back by now does so in a second.
  void give(Time from, const Tres& amount);
  void take(Time from, Time until, const Tres& amount);

  /// What is free all the way from now until then.
  [[nodiscard]] Tres least_until(Time until) const;
  /// The first time, `latest` at most, from which the need is covered for that long; or `never`.
  [[nodiscard]] Time earliest(const Tres& need, Seconds length_s, Time latest) const;

  [[nodiscard]] std::span<const Step> steps() const { return steps_; }

 private:
  /// The position of a step that begins at that time, or now if it is past.
  std::size_t cut(Time at);

  std::vector<Step> steps_;
};

}  // namespace sjp
