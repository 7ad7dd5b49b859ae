// `sjpctl forecast`: the live queue, run forward in the simulator.
#pragma once

#include "apps/sjpd/commands/views.hpp"

namespace sjp {

/// Each argument is a job's id, or a `KEY=VALUE` of slurm.conf to try. A user sees only
/// their own jobs, and may try nothing.
[[nodiscard]] Json forecast_view(const RequestContext& context, const Names& arguments,
                                 const Viewer& viewer);

}  // namespace sjp
