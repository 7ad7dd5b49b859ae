// The shell scripts that set lending up and take it away, a line to an item. They ask no questions,
// and can be run twice. What must be edited in slurm.conf is in comments.
#pragma once

#include "model/lending/twins.hpp"

namespace sjp {

/// Empty if all is right.
[[nodiscard]] Names loans_setup(const Cluster& cluster, const Accounting& accounting,
                                const LimitsSettings& limits);

/// Empty if there is nothing to take away.
[[nodiscard]] Names loans_removal(const Cluster& cluster, const Accounting& accounting,
                                  const LimitsSettings& limits);

}  // namespace sjp
