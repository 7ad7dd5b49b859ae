// From a change to what a person types on the real cluster.
#pragma once

#include "model/study/steps.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

/// No step leaves the cluster in a state that would refuse or kill a job.
[[nodiscard]] Steps steps_for(const Inputs& inputs, const Change& change);

/// The part of a change that goes in one file, as text for that file.
[[nodiscard]] std::string sjp_toml_lines(const Change& change);
[[nodiscard]] std::string slurm_conf_lines(const Inputs& inputs, const Change& change);

}  // namespace sjp
