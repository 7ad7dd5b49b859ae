// sjp inside a simulation: the daemon's actors on the virtual clock, and the hook's `Placer`.
#pragma once

#include "model/placement/place.hpp"
#include "sim/replay/port/controller.hpp"

namespace sjp {

/// The driver's loop, for each second at which anything happens:
///
///     controller.advance_to(min(next submission, controller.next_event_at(), next_wake_at()))
///     for each submission: place(), then controller.submit()
///     run()
class DaemonDriver {
 public:
  /// Runs in the mode of `settings`, and reads the controller at once. Without `skips_idle` it
  /// runs every poll. The results are the same, and a test holds them to it. With `only_lends`,
  /// `place` is never called.
  DaemonDriver(SimulatedController& controller, Settings settings, bool skips_idle = true,
               bool only_lends = false);
  DaemonDriver(const DaemonDriver&) = delete;
  DaemonDriver& operator=(const DaemonDriver&) = delete;
  ~DaemonDriver();

  /// What the hook would answer at `controller.now()`.
  [[nodiscard]] Placement place(const Request& request);

  /// Does all that is due at `controller.now()`, which may update pending jobs. Throws `Error` if
  /// an actor has failed: a simulation must not go on as if it had not.
  void run();

  /// Optional, before `run`. It lets the driver skip the polls whose table nobody would read.
  void expect_no_submission_before(Time time);

  /// As the controller now stands. Later than the last `run`. The actors may keep a timer while
  /// they have nothing to do, so a driver ends by the controller's state, not by `never`.
  [[nodiscard]] Time next_wake_at() const;

 private:
  class Running;
  std::unique_ptr<Running> running_;
};

}  // namespace sjp
