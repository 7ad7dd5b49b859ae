// What the figures of an experiment mean, in words.
#pragma once

#include "model/study/gain.hpp"

namespace sjp {

/// The run that a reader will ask about: the one with sjp, if there is just one, or else the one
/// with the least mean wait. A reference is chosen only if there is nothing else.
[[nodiscard]] std::size_t subject_of(std::span<const RunResult> runs);

[[nodiscard]] Names verdict(std::span<const RunResult> runs);

/// A line for each reason that jobs of the first replica could not run, with the first few ids.
[[nodiscard]] Names unschedulable_lines(std::span<const RunResult> runs, std::size_t most_ids);

[[nodiscard]] bool improves(const RelativeChange& change, const MetricInfo& info);

/// `12 min ± 80 s`.
[[nodiscard]] std::string estimate_text(const Estimate& figure, Unit unit);

/// `-31% (27 to 35)`, `+8%`, `no change`, or `too few replicas` to say.
[[nodiscard]] std::string change_text(const RelativeChange& change);

/// `31% (27 to 35) lower`, to be followed by "than".
[[nodiscard]] std::string change_phrase(const RelativeChange& change);

}  // namespace sjp
