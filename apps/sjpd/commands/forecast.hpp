// `sjpctl forecast`: the live queue, run forward in the simulator.
#pragma once

#include "apps/sjpd/daemon/request_context.hpp"
#include "io/control/protocol.hpp"

namespace sjp {

/// Each argument is a job's id, or a `KEY=VALUE` of slurm.conf to try.
[[nodiscard]] Json forecast_view(const RequestContext& context, const Names& arguments);

}  // namespace sjp
