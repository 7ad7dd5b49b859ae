// What stands behind `draw_workload`. A generator gives jobs in any order, without numbers, with
// submission times that count from zero.
#pragma once

#include "sim/lab/workloads/synthetic.hpp"

namespace sjp {

[[nodiscard]] Trace draw_lab(const WorkloadSpec& spec);
[[nodiscard]] Trace draw_slim_fat(const WorkloadSpec& spec);
[[nodiscard]] Trace draw_gpu_mix(const WorkloadSpec& spec);

}  // namespace sjp
