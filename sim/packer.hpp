// sjp inside a simulation: the daemon's actors on the virtual clock, and the hook's `Placer`.
#pragma once

#include "model/place.hpp"
#include "model/ports.hpp"

namespace sjp {

struct PackerOptions {
  /// False runs every poll. The results are the same, and a test holds them to it.
  bool skip_idle_ticks = true;
  Journal* journal = nullptr;
};

/// The driver's loop, for each second `t` at which anything happens:
///
///     t = min(the next submission, the controller's next event, packer.next_deadline())
///     set the controller's clock to t, and change nothing else
///     packer.advance_to(t)           reads, and may update pending jobs
///     ends, submissions through packer.place(), scheduler passes
///     packer.controller_changed()    if a read would now give anything new
///
/// `advance_to` makes up for skipped polls with reads stamped earlier than `t`.
class Packer {
 public:
  /// Runs in the mode of `settings`. Reads the controller once, at `start`.
  Packer(Controller& controller, Settings settings, Time start, PackerOptions options = {});
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  ~Packer();

  /// Throws `Error` if an actor has failed: a simulation must not go on as if it had not.
  void advance_to(Time now);

  /// What the hook would answer now.
  [[nodiscard]] Placement place(const Request& request);

  void controller_changed();

  /// Later than the present. `never` if the actors have nothing to do until the controller changes.
  [[nodiscard]] Time next_deadline() const;

 private:
  class Running;
  std::unique_ptr<Running> running_;
};

}  // namespace sjp
