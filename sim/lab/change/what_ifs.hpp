// Changes to a site that are not lines of its slurm.conf: limits, and a reservation.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// A QOS that jobs or a partition use is made if the site's table lacks it. Both return whether a
/// limit was set.
bool change_qos(const Edit& edit, Case& run);
/// Only its `Grp` limits, which no association below it inherits.
bool change_account(const Edit& edit, Case& run);

/// `ReservationName=` with `StartTime`, `EndTime` or `Duration`, and `Nodes` or `PartitionName`, as
/// scontrol takes them. `now` is when the period begins.
void add_reservation(const std::string& line, const Inputs& inputs, Case& run);

}  // namespace sjp
