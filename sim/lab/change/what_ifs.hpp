// Changes to a site that are not lines of its slurm.conf: a QOS's fields, and a reservation.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// A QOS that jobs use is made if the site's table lacks it. Returns whether
/// a limit was set.
bool change_qos(const Edit& edit, Case& run);

/// `ReservationName=` with `StartTime`, `EndTime` or `Duration`, and `Nodes` or `PartitionName`, as
/// scontrol takes them. `now` is when the period begins.
void add_reservation(const std::string& line, const Inputs& inputs, Case& run);

}  // namespace sjp
