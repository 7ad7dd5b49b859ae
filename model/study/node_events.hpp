// Reservations and outages, as accounting recorded them.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

/// Nodes that were set aside for a time. They have names, since each run may have its own machine.
struct NodeEvent {
  /// Empty for an outage.
  std::string reservation;
  Period period;
  Names nodes;
  /// Over all its nodes; zero for all that they have.
  std::int32_t cpus = 0;
};

}  // namespace sjp
