// From what sacct prints for a capture to the rows of its trace.
#pragma once

#include <string>
#include <string_view>

#include "model/util/time.hpp"

namespace sjp {

/// In `sacct::full_format`. A folded row has `added_columns` more before them.
inline constexpr std::size_t user_column = 1;
inline constexpr std::size_t submit_column = 5;
inline constexpr std::size_t added_columns = 2;

/// What to ask of sacct, for jobs and their steps.
[[nodiscard]] std::string detailed_format();

[[nodiscard]] std::string folded_header();
/// A row for each job, with the hash of its name and its steps' largest MaxRSS, and without its
/// comment. A job that was on loan has its own QOS.
[[nodiscard]] std::string with_steps_folded(std::string_view output, const std::string& salt);

/// Of such a row: from its submission until its limit ends, or would if it started now.
[[nodiscard]] Period span_in(std::string_view row, Time now);

}  // namespace sjp
