// Gives every second of waiting in a finished run, and every idle CPU-hour, its cause.
#pragma once

#include "model/study/schedule.hpp"
#include "model/study/why.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

struct RunCauses {
  Why why;
  /// By position in the trace.
  std::vector<ByCause> wait_s;
};

/// The totals are exact. So are the causes of a short trace; those of a long one come from the
/// queue as it stood at a thousand moments, and in the middle of each wait that falls between two.
[[nodiscard]] RunCauses explain_run(const Scenario& scenario, const Schedule& schedule);

}  // namespace sjp
