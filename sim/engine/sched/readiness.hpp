// Which nodes can have a free CPU by when. It errs only towards too early, and lets backfill rule
// most times out without a look at what each node will have.
#pragma once

#include "sim/engine/select/allocations.hpp"

namespace sjp::engine {

class Readiness {
 public:
  /// It stays true, if less sharp, as further holds are made.
  void reset(const Allocations& allocations, Time now, Time until);

  /// For a time no later than `until`.
  [[nodiscard]] const NodeSet& by(Time time) const {
    return sets_[set_of_step_[static_cast<std::size_t>(time - now_) >> step_bits_]];
  }

 private:
  static constexpr std::size_t most_steps = 256;

  Time now_ = 0;
  unsigned step_bits_ = 0;
  /// Each as of the end of its step.
  std::array<std::uint16_t, most_steps> set_of_step_{};
  /// Steps in which no further node gets ready share one.
  std::array<NodeSet, most_steps + 1> sets_;
};

}  // namespace sjp::engine
