// From a change to what a person types on the real cluster.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// The lines and commands that make the change. Each says in a comment where it goes.
[[nodiscard]] Names steps_for(const Inputs& inputs, const Change& change);

/// The part of it that goes in one file, as text for that file.
[[nodiscard]] std::string sjp_toml_lines(const Change& change);
[[nodiscard]] std::string slurm_conf_lines(const Change& change);

}  // namespace sjp
