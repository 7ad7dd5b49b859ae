// The part of a record that bears on one job.
#pragma once

#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

struct Excerpt {
  Scenario scenario;
  /// A position as for `Trace::at`.
  std::uint32_t job = 0;
  /// Of the whole trace: the jobs that were submitted before any that the excerpt is sure to have.
  /// It has those of them that lasted into the time that it is of.
  std::span<const TraceJob> earlier;
};

/// It has what ran or waited while the job did, and some thousands of jobs before it, or all where
/// a budget may hold the job. For a pending job the record goes on for one second
/// more, in which nothing changes, so that the job has a present cause.
[[nodiscard]] Excerpt excerpt_about(const Scenario& whole, std::uint32_t job);

/// From when the job became eligible until it last started, or left.
[[nodiscard]] Period wait_period_of(const TraceJob& job);

}  // namespace sjp
