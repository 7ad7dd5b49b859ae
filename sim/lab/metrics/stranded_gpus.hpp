#pragma once

#include "model/study/schedule.hpp"
#include "model/study/trace.hpp"

namespace sjp {

/// Free GPUs that their node's free CPUs and memory could not feed, while a job waited for GPUs.
/// Feeding one takes what the median GPU job asks for each of its own.
[[nodiscard]] double stranded_gpu_hours(const Trace& trace, const Schedule& schedule);

}  // namespace sjp
