// What a record's starts show of things that accounting does not keep: that a budget was reset, and
// when a reservation was made.
#pragma once

#include "sim/replay/scenario/scenario.hpp"

namespace sjp {

/// A budget under which jobs went on starting after it was spent must have been reset or changed by
/// hand, at a time that is not known. Lifts each such in `accounting`, and returns their names.
Names lift_overrun_budgets(const Scenario& site, Accounting& accounting);

/// Fills in `reservations_made_at`. Slurm starts no job whose limit runs into a reservation of its
/// nodes, so the reservation is younger than any that did.
void date_reservations(const Trace& trace, Scenario& scenario);

}  // namespace sjp
