// When jobs start, in three runs of their queue.
#pragma once

#include "sim/lab/forecast/forward_run.hpp"

namespace sjp {

/// What the runs said of one job. The waits are from `made_at` on.
struct Guess {
  Time made_at = 0;
  /// If each job runs as long as is usual for it; `unlimited` if this one then has no start.
  Seconds wait_s = unlimited;
  /// If all are among their users' shortest, and if all run to their limits.
  Seconds short_wait_s = 0;
  Seconds long_wait_s = 0;
  /// Before `made_at`.
  Seconds waited_s = 0;
  UserKey user = 0;
};

struct Guesses {
  /// Parallel to the jobs that were wanted.
  std::vector<Guess> of_wanted;
  /// Parallel to the state's pending jobs.
  std::vector<ForwardStart> usual;
  std::vector<ForwardStart> by_limits;
};

/// Gives each job the run time after which that share of such jobs have ended.
void set_run_times(QueueState& state, const RunHistory& history, double share);

/// It leaves the state with the usual run times.
[[nodiscard]] Guesses guess_starts(ForwardRun& runs, QueueState& state, const RunHistory& history,
                                   std::span<const std::uint32_t> wanted, Effort& effort);

}  // namespace sjp
