// From the simulator's assignments to what a person types.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// sjpsim's own flags, a word to an entry.
[[nodiscard]] Names flags_for(const Names& assignments);

/// The lines and commands that make the same change on the real cluster. Each says in a comment
/// where it goes.
[[nodiscard]] Names steps_for(const Inputs& inputs, const Names& assignments);

}  // namespace sjp
