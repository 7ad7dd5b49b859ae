// What the files of a site leave out between them, though each was read whole.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// A line for each thing that the run will lack, and that could change every wait.
[[nodiscard]] Names site_warnings(const Case& run);

/// Why a priority weight, named in lower case, would raise all jobs alike; or nothing. It follows
/// "has no effect".
[[nodiscard]] std::string_view why_weight_is_idle(std::string_view key, const Case& run);

}  // namespace sjp
