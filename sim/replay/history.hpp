// What a replay takes over from the site's past: outages, reservations, and a warm start.
#pragma once

#include <functional>
#include <optional>

#include "sim/engine/engine.hpp"
#include "sim/replay/recorder.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp::engine {

/// The start of the period if the trace shows what ran then, and otherwise its first submission.
[[nodiscard]] Time replay_begins_at(const Trace& trace);

/// Has the engine apply the scenario's reservations and outages as they come.
void plan_node_events(const Scenario& scenario, Engine& engine);

/// How a driver takes in a job of the trace, by its position.
struct Entrance {
  /// Under the partition that the trace gives it.
  std::function<JobTerms(std::uint32_t job)> recorded_terms;
  /// Nothing for a job that can never run.
  std::function<std::optional<JobSlot>(std::uint32_t job, bool as_recorded)> submit;
};

/// Enters the jobs submitted before the engine's start: those that had ended as fair-share usage,
/// those that ran as running, and the others as waiting. Returns how many there were.
std::uint32_t start_warm(const Trace& trace, Engine& engine, Recorder& recorder,
                         const Entrance& entrance);

/// The positions of the jobs that `start_warm` has left, with those that never started, in order of
/// submission.
class Arrivals {
 public:
  Arrivals(const Trace& trace, std::uint32_t first) : trace_(trace), job_(first) {}

  /// Passes over all that are left, once they can change nothing in the period.
  void end_after_period(Recorder& recorder);

  /// `never` after the last.
  [[nodiscard]] Time next_at() const;
  std::uint32_t take();

 private:
  const Trace& trace_;
  std::uint32_t job_;
  std::uint32_t unstarted_ = 0;
};

}  // namespace sjp::engine
