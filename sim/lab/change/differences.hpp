// How the policies of two captures differ.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// A line each, such as `MaxJobsPerUser of the QOS normal: 10, then 20`. It covers slurm.conf, the
/// caps of QOS and accounts, the size of the machine, and sjp's settings.
[[nodiscard]] Names policy_differences(const Inputs& before, const Inputs& after);

}  // namespace sjp
