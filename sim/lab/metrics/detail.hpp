#pragma once

#include "model/study/time_series.hpp"
#include "sim/lab/metrics/measure.hpp"

namespace sjp {

/// The timeline gets about `timeline_cells` cells at most.
[[nodiscard]] RunDetail detail_of(const Trace& trace, const Schedule& schedule,
                                  const MetricOptions& options, std::size_t timeline_cells);

}  // namespace sjp
