// What the scores snug and sparing have in common.
#pragma once

#include "model/placement/score/score.hpp"

namespace sjp {

/// Adds the growth in free CPUs that lack `mb_per_cpu` each, and a price on each CPU left.
void add_stranding(const Tres& need, const FreeColumns& columns, double mb_per_cpu,
                   double loss_per_cpu_left, std::span<double> losses);

}  // namespace sjp
