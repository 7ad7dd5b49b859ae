// The components of a heterogeneous job start together, or not at all.
#pragma once

#include "model/causes/moment.hpp"

namespace sjp {

/// Each has its diagnosis as if it were alone. One with room then gets the cause that holds
/// another, or that of there being too little for all of them.
void hold_components_together(const Moment& moment, std::span<PendingJobs> queue);

}  // namespace sjp
