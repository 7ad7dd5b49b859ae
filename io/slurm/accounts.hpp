// QOS and associations, from slurmctld's copy.
#pragma once

#include "io/slurm/library.hpp"

namespace sjp::slurm {

[[nodiscard]] Accounting read_accounting();

}  // namespace sjp::slurm
