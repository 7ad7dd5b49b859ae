// What the figures of an experiment mean, in words.
#pragma once

#include "model/study/study.hpp"

namespace sjp {

/// The run that a reader will ask about: the one with sjp, if there is just one, or else the one
/// with the least mean wait. A reference is chosen only if there is nothing else.
[[nodiscard]] std::size_t subject_of(std::span<const RunResult> runs);

[[nodiscard]] Names verdict(std::span<const RunResult> runs);

/// A line for each reason that jobs of the first replica could not run, with the first few ids.
[[nodiscard]] Names unschedulable_lines(std::span<const RunResult> runs, std::size_t most_ids);

/// Whether to speak of it: its interval excludes zero or, without one, it rounds to a percent.
[[nodiscard]] bool is_difference(const RelativeChange& change);

/// It may be chance, and yet a change of a tenth cannot be ruled out.
[[nodiscard]] bool needs_more_replicas(const RelativeChange& change);

[[nodiscard]] bool improves(const RelativeChange& change, const MetricInfo& info);

/// `12 min ± 80 s`.
[[nodiscard]] std::string estimate_text(const Estimate& figure, Unit unit);

/// `-31% (27 to 35)`, `+8%`, `no change`, or `too few replicas` to say.
[[nodiscard]] std::string change_text(const RelativeChange& change);

/// `31% (27 to 35) lower`, to be followed by "than".
[[nodiscard]] std::string change_phrase(const RelativeChange& change);

}  // namespace sjp
