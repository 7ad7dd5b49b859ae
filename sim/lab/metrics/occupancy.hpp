// Steps through a finished schedule, from one start, end or arrival to the next.
#pragma once

#include <functional>

#include "model/study/schedule.hpp"
#include "model/study/trace.hpp"

namespace sjp {

/// A stretch of time in which nothing changes.
struct Occupancy {
  Time from = 0;
  Time until = 0;
  Tres allocated;
  double stranded_cpus = 0;
  /// Eligible, and yet to start.
  std::int64_t waiting_jobs = 0;
};

void walk_occupancy(const Trace& trace, const Schedule& schedule, double stranded_mb_per_cpu,
                    const std::function<void(const Occupancy&)>& visit);

/// What is allocated on one node over a stretch of time. Stretches in which it is empty are left
/// out.
struct NodeOccupancy {
  NodeIndex node = 0;
  Time from = 0;
  Time until = 0;
  Tres allocated;
  double stranded_cpus = 0;
};

void walk_nodes(const Schedule& schedule, double stranded_mb_per_cpu,
                const std::function<void(const NodeOccupancy&)>& visit);

}  // namespace sjp
