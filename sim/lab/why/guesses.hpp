// Our best guess at each stretch of unexplained waiting, and what had to be assumed.
#pragma once

#include "model/study/schedule.hpp"
#include "model/study/why.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

/// Fills in `assumed` and `inferred`, and what is `behind` those stretches, which are by job.
void add_guesses(const Scenario& scenario, const Schedule& record,
                 std::span<const QueuedTime> unexplained, Why& why);

}  // namespace sjp
