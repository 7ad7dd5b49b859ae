#pragma once

#include "model/slurm/admin_comment.hpp"

namespace sjp {

/// For `Mark::says`: where the job went and why, and when it should start. It has no character
/// that a mark would escape.
[[nodiscard]] std::string words_for(const Mark& mark);

}  // namespace sjp
