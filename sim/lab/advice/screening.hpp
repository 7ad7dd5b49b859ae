// Choosing the few candidates that are worth judging, on some stretches of the trace alone.
#pragma once

#include "sim/lab/advice/candidates.hpp"
#include "sim/lab/experiments/search.hpp"

namespace sjp {

/// How much of a trace each replay is spent on. It follows from the trace's size, and never from a
/// clock, so that the advice is the same on every machine.
struct Effort {
  /// A long trace has one, and its own days stand in for the others.
  Replicas judging;
  /// A long trace is screened on so many stretches in a row. Zero for a short one, which is
  /// replayed whole.
  std::size_t window = 0;
};

[[nodiscard]] Effort effort_for(const Trace& trace, const Cluster& cluster,
                                std::optional<std::size_t> replicas);

struct Finalists {
  AdviceCandidates candidates;
  Stretches chosen_on;
};

/// `whole` has today's replays for judging. The finalists have one candidate of each name.
[[nodiscard]] Finalists screen(AdviceCandidates all, Search& whole, const Effort& effort,
                               const BatchRunner& run_batch);

}  // namespace sjp
