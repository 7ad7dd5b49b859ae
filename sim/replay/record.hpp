// The schedule that a trace records, laid on the machine of its slurm.conf. Nothing is simulated.
#pragma once

#include "model/study/schedule.hpp"
#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

/// A job has the nodes of its `NodeList`, and an even part of each if that fits. Without one it
/// gets the first nodes that have room, or else whatever is free: it ran, so it is never refused.
[[nodiscard]] Schedule schedule_of_record(const Scenario& scenario);

}  // namespace sjp
