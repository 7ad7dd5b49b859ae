#pragma once

#include "io/terminal/text_table.hpp"
#include "model/causes/cause.hpp"

namespace sjp {

/// A row for each cause that has a share of either, the largest cause of waiting first.
[[nodiscard]] TextTable causes_table(const ByCause& waiting, const ByCause& idle_cpus);

[[nodiscard]] Cell share_cell(double share);

}  // namespace sjp
