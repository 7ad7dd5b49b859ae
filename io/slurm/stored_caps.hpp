// A QOS's caps on CPUs as slurmdbd holds them, for the pulse.
#pragma once

#include "model/slurm/accounting.hpp"

namespace sjp::slurm {

[[nodiscard]] std::optional<CpuCaps> read_stored_caps(const std::string& qos);
void store_caps(const std::string& qos, CpuCaps caps);

}  // namespace sjp::slurm
