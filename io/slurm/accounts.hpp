// QOS and associations: slurmctld's copy for deciding, and slurmdbd's own for changing.
#pragma once

#include "io/slurm/library.hpp"

namespace sjp::slurm {

[[nodiscard]] Accounting read_accounting();

[[nodiscard]] std::optional<CpuCaps> read_stored_caps(const std::string& qos);
void store_caps(const std::string& qos, CpuCaps caps);

}  // namespace sjp::slurm
