// `--constraint`.
#pragma once

#include "model/slurm/cluster.hpp"

namespace sjp {

/// Reads `&` and `,` as and, `|` as or, from left to right, with parentheses. What only concerns
/// several nodes together is eased: `[a|b]` reads as `a|b`, and a count (`a*2`) is left out.
[[nodiscard]] bool has_features(const Names& features, std::string_view constraint);

}  // namespace sjp
