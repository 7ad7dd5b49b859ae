#pragma once

#include "model/trace.hpp"

namespace sjp {

/// Synthetic: six hours of one-node jobs that ask for about all that tests/live/machines/small.conf
/// has, each in the partition that suits it.
[[nodiscard]] Trace busy_trace();

}  // namespace sjp
