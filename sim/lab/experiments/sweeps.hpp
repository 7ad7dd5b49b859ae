// The runs of a comparison: every combination of some alternatives.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// Edits of one key. It is never empty.
using Axis = std::vector<Edit>;

/// `KEY=V1,V2,…`, or the name of a priority weight.
[[nodiscard]] Axis parse_sweep(std::string_view text);

/// The last axis turns fastest. Beside a run with sjp, those without it are not repeated for
/// settings that only the packer reads.
[[nodiscard]] std::vector<Case> make_cases(const Inputs& inputs, const std::vector<Axis>& axes);

/// A line for each edit that cannot change any of these runs.
[[nodiscard]] Names idle_edits(const Inputs& inputs, const std::vector<Case>& cases);

}  // namespace sjp
