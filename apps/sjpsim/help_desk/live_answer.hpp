// `sjpsim job` on a login node.
#pragma once

#include <functional>

#include "model/answer/job_answer.hpp"

namespace sjp {

/// Asks Slurm's commands for the job, and then for what ran and waited while it did. Throws `Error`
/// if they show this user no such job.
[[nodiscard]] JobAnswer answer_from_slurm(const std::string& id,
                                          const std::function<bool()>& gives_up);

}  // namespace sjp
