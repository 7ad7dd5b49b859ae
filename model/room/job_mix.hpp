// The shapes of job that a site runs, learnt from its queue with no manual fit.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

inline constexpr std::size_t max_shapes = 8;

/// The commonest shapes on one node, with weights that add up to 1. Each running or waiting job
/// counts by its CPUs. The queue holds a job for as long as it waits and runs, so it is already
/// a sample weighted by time.
[[nodiscard]] std::vector<ShapeDemand> learn_shapes(const Queue& queue, const Cluster& cluster);

/// Of the CPUs that run or wait, the share in jobs that need a wide gap: over half of an average
/// node. It moves in steps of 1%, so that the table does not change with every job.
[[nodiscard]] double wide_share(const Queue& queue, const Cluster& cluster);

}  // namespace sjp
