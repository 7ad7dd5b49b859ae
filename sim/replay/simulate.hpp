// Replays a trace through the simulated controller.
#pragma once

#include <functional>

#include "model/study/schedule.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

/// Told now and then how many jobs have started or been found unschedulable.
using ProgressFunction = std::function<void(std::size_t jobs_done)>;

/// Several threads may call it at once. The same scenario gives the same schedule.
[[nodiscard]] Schedule simulate(const Scenario& scenario, const ProgressFunction& progress = {});

}  // namespace sjp
