#pragma once

#include "model/room/free_resources.hpp"

namespace sjp {

/// Tells quickly whether any node has room for a job, while room only shrinks. A long queue is
/// mostly runs of jobs alike, so the last refusal is remembered. Generic resources are left to the
/// full test.
class FitPrefilter {
 public:
  FitPrefilter() = default;
  explicit FitPrefilter(const Room& room);

  [[nodiscard]] bool admit(const Room& room, const Tres& need, const JobSpan& span);

 private:
  struct Opening {
    NodeIndex node = 0;
    std::int32_t cpus_at_first = 0;
    std::span<const Booking> bookings;
  };
  struct Refusal {
    Tres need;
    Time ends_at = 0;
    /// It stands for every priority below this.
    std::uint32_t priority = 0;
  };

  /// By falling free CPUs.
  std::vector<Opening> prefilter_;
  Refusal refusal_;
};

}  // namespace sjp
