// What became of a trace's rows, in words.
#pragma once

#include "model/study/trace.hpp"

namespace sjp {

/// Fates that are usual, and that cost a replay nothing.
namespace harmless {
inline constexpr std::string_view step = "a job step";
inline constexpr std::string_view pending = "still pending";
inline constexpr std::string_view never_started = "never started";
inline constexpr std::string_view repeat = "repeats an earlier row";
inline constexpr std::string_view later_part = "a later part of a job, as from sacct --truncate";
inline constexpr std::string_view held = "replayed with what it held, not what it asked for";
}  // namespace harmless

struct RowNote {
  /// Such as `skipped 3 rows: still pending (lines 7, 9, 12)`.
  std::string text;
  /// The share of the trace that it bears on; zero if it is harmless.
  double weight = 0;
};

/// The trace's warnings, then a note for each reason that rows were skipped or adjusted for.
[[nodiscard]] std::vector<RowNote> weighed_row_notes(const Trace& trace);
[[nodiscard]] Names row_notes(const Trace& trace);

}  // namespace sjp
