// Gives every second of waiting in a record or a replay, and all that stood idle, its cause.
#pragma once

#include "model/study/schedule.hpp"
#include "model/study/why.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

[[nodiscard]] Why explain_run(const Scenario& scenario, const Schedule& schedule);

/// The seconds of waiting of each job that is measured, by position in the trace.
[[nodiscard]] std::vector<ByCause> explain_jobs(const Scenario& scenario, const Schedule& schedule);

}  // namespace sjp
