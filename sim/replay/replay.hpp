// The two ways to run a scenario.
#pragma once

#include "sim/replay/simulate.hpp"

namespace sjp::engine {

/// Under a site's rule or `pooled`: the jobs go straight to the engine, and nobody watches.
[[nodiscard]] Schedule replay_plain(const Scenario& scenario, const ProgressFunction& progress);

/// Under `sjp`: the jobs go through the hook to a controller that the daemon's actors poll.
[[nodiscard]] Schedule replay_packed(const Scenario& scenario, const ProgressFunction& progress);

}  // namespace sjp::engine
