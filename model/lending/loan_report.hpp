#pragma once

#include <map>

#include "model/lending/refusal.hpp"
#include "model/slurm/job.hpp"

namespace sjp {

/// What lending made of one read of the queue.
struct LoanReport {
  /// Of each capped job. An array's record has that of its first task that got no loan.
  std::map<JobId, Refusal> refusals;
  /// What an administrator must mend, or empty.
  std::string problem;
};

}  // namespace sjp
