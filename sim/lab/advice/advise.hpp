// From a site's jobs to a short list of what would help: `sjpsim advise`.
#pragma once

#include "model/study/advice.hpp"
#include "sim/lab/experiments/search.hpp"
#include "sim/lab/experiments/validate.hpp"

namespace sjp {

struct AdviceWithRuns {
  Advice advice;
  /// Today's set-up with its causes, and then the one advised, if there is one.
  std::vector<Case> cases;
  std::vector<RunResult> runs;
};

/// The inputs are today's set-up. Each candidate gets two replicas. The best then get `replicas`
/// others, so that the luck which chose them is not in their figures. `fit` is of today's replay,
/// where the trace has start times.
[[nodiscard]] AdviceWithRuns advise(const Inputs& inputs, std::size_t replicas,
                                    const std::optional<Validation>& fit,
                                    const BatchRunner& run_batch);

}  // namespace sjp
