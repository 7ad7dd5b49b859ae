// The flex QOS that a site needs, for the simulator to assume and for `doctor` to spell out.
#pragma once

#include "model/slurm/accounting.hpp"

namespace sjp {

/// Unless the QOS exists, adds it and lets every association use it.
[[nodiscard]] Accounting with_flex_qos(Accounting accounting, const std::string& name);

/// The sacctmgr commands that do the same.
[[nodiscard]] Names flex_qos_commands(const Accounting& accounting, const std::string& name);

}  // namespace sjp
