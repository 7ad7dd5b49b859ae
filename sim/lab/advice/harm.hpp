// What a change would do to jobs that no replay shows, since a replayed job never runs out of
// memory.
#pragma once

#include "model/study/doubt.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

/// `kills_jobs`, `unchecked` or `none`.
[[nodiscard]] Doubt harm_of(const Case& changed, const Case& today);

}  // namespace sjp
