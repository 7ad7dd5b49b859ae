#pragma once

#include "io/terminal/text_table.hpp"
#include "model/causes/cause.hpp"

namespace sjp {

/// A row for each cause that has a share of any, the largest cause of waiting first. GPUs have a
/// column if some were idle.
[[nodiscard]] TextTable causes_table(const ByCause& waiting, const IdleByCause& idle,
                                     bool gpus_first = false);

[[nodiscard]] Cell share_cell(double share);

}  // namespace sjp
