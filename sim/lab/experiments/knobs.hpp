// What tuning may turn, and to which values.
#pragma once

#include "model/study/trace.hpp"
#include "sim/lab/change/change.hpp"

namespace sjp {

/// Alternatives that exclude one another.
using Knob = std::vector<Change>;

/// One alternative is the demand mix fitted to `trace`.
[[nodiscard]] std::vector<Knob> packer_knobs(const Trace& trace);
[[nodiscard]] std::vector<Knob> priority_knobs();
[[nodiscard]] std::vector<Knob> backfill_knobs();

}  // namespace sjp
