// Tries the changes that a job's owner could make to it.
#pragma once

#include "model/answer/job_answer.hpp"
#include "sim/lab/forecast/forward_run.hpp"

namespace sjp {

struct SoonerQuestion {
  /// With its run times set.
  const QueueState& state;
  /// A position among the pending jobs.
  std::uint32_t job = 0;
  /// With its partitions and its time limit.
  Request request;
  /// How long it runs, and how much memory it uses on each node; zero where that is not known.
  Seconds run_s = 0;
  std::int64_t used_mb = 0;
  /// When it started or should. No change is said to save more than the time until then.
  Time latest_at = never;
  /// Otherwise `run_s` is that of its user's other jobs.
  bool has_run = false;
};

/// A shorter limit, less memory, no constraint and each other partition, one at a time. The best
/// come first.
[[nodiscard]] std::vector<Sooner> what_starts_it_sooner(ForwardRun& runs,
                                                        const SoonerQuestion& question,
                                                        Effort& effort);

}  // namespace sjp
