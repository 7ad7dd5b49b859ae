// Gives each idle CPU and GPU of one moment its cause.
#pragma once

#include "model/causes/moment.hpp"

namespace sjp {

/// Each job, once it has its diagnosis, claims as much of what is idle on its nodes as it asks for.
[[nodiscard]] IdleByCause idle_by_cause(const Moment& moment, std::span<const PendingJobs> queue);

}  // namespace sjp
