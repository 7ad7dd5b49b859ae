// How often we may call the controller: the poller's schedule and the updater's rate limit.
#pragma once

#include <array>
#include <chrono>
#include <deque>

#include "model/daemon/controller.hpp"
#include "model/settings/settings.hpp"

namespace sjp {

/// Time on the actors' monotonic clock since their start, or a stretch of it.
using Elapsed = std::chrono::microseconds;

/// A century: it leaves headroom, even in nanoseconds.
inline constexpr Elapsed forever = std::chrono::hours(100 * 365 * 24);

/// Between zero and `forever`.
[[nodiscard]] Elapsed elapsed_of(double seconds);
[[nodiscard]] double seconds_of(Elapsed time);

/// The multiples of an interval.
struct Ticks {
  Elapsed interval{1};

  [[nodiscard]] Elapsed at_or_before(Elapsed time) const { return time / interval * interval; }
  [[nodiscard]] Elapsed after(Elapsed time) const { return at_or_before(time) + interval; }
};

/// Polls fall on ticks, so that one that is late or skipped does not shift the rest. When our
/// calls would fill more than `max_share` of the time, the dearest kinds of read are spaced out.
class PollSchedule {
 public:
  static constexpr double max_share = 0.05;
  static constexpr Elapsed accounting_interval = std::chrono::minutes(1);

  explicit PollSchedule(const CadenceSettings& cadence) { set_cadence(cadence); }

  void set_cadence(const CadenceSettings& cadence);

  /// What to read now: whatever has had a tick since it was last read.
  [[nodiscard]] ReadPlan plan(Elapsed now) const;
  [[nodiscard]] Elapsed next_after(Elapsed now) const;

  void record_read(ReadPlan plan, Elapsed began_at, Elapsed cost);
  /// A controller that times out may be overloaded, so the rests between such reads grow.
  void record_failure(Elapsed now, Elapsed cost);
  [[nodiscard]] bool is_failing() const { return failures_ > 0; }
  /// Our other calls, which leave less of the share to reads.
  void record_write(Elapsed now, Elapsed cost);

  [[nodiscard]] Ticks node_ticks() const { return reads_[nodes].ticks; }
  [[nodiscard]] Ticks queue_ticks() const { return reads_[queue].ticks; }
  [[nodiscard]] Ticks accounting_ticks() const { return reads_[accounting].ticks; }
  [[nodiscard]] bool backing_off() const;

 private:
  enum Kind : std::uint8_t { nodes, queue, accounting };

  struct Read {
    Elapsed configured{1};
    Ticks ticks;
    std::optional<Elapsed> last_at;
    /// Newest first.
    std::array<Elapsed, 8> costs{};
    double typical_cost_s = 0;

    void add_cost(Elapsed cost);
    [[nodiscard]] double share() const { return typical_cost_s / seconds_of(configured); }
  };

  [[nodiscard]] double write_share(Elapsed now) const;
  void space_out(Elapsed now);

  std::array<Read, 3> reads_;
  /// As it was at `written_at_`; it fades over a minute.
  double write_share_ = 0;
  Elapsed written_at_{0};
  std::int64_t failures_ = 0;
  Elapsed rests_until_{0};
};

/// At most so many calls in any 60 seconds.
class RateLimit {
 public:
  /// The first moment, from `now` on, at which `calls` more would fit. More calls than the limit
  /// count as the limit.
  [[nodiscard]] Elapsed fits_at(Elapsed now, std::size_t per_minute, std::size_t calls) const;
  void record(Elapsed now);

 private:
  std::deque<Elapsed> calls_;
};

}  // namespace sjp
