// What a person or a program asks of the actors, and what comes of it.
#pragma once

#include <functional>

#include "model/slurm/job.hpp"

namespace sjp {

struct CommandResult {
  std::int64_t applied = 0;
  /// The job had started or been changed meanwhile.
  std::int64_t refused = 0;
  std::int64_t failed = 0;
  /// Why it could not be done, or not all of it; one line. Empty on success.
  std::string error;
};

/// Called exactly once, on an actor's thread. It must neither block nor throw.
using Reply = std::function<void(CommandResult)>;

namespace actors {

struct Command {
  enum class Kind : std::uint8_t { cycle, recheck, release, undo, stop, evacuate };

  Kind kind = Kind::cycle;
  JobId job;
  /// Of `evacuate`: partitions and nodes.
  Names places;
  /// Of `undo`: no person asked for it, so sjp tends the jobs again once it runs.
  bool follows_crash = false;
  /// The updater calls it for each change made, for a caller that may not wait for the reply.
  std::function<void()> on_applied;

  /// `undo` and `stop` take everything back. They and `evacuate` are outside the rate limit.
  [[nodiscard]] bool sweeps() const { return kind == Kind::undo || kind == Kind::stop; }
  [[nodiscard]] bool is_urgent() const { return sweeps() || kind == Kind::evacuate; }
};

}  // namespace actors
}  // namespace sjp
