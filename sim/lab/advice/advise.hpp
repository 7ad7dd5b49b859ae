// From a site's jobs to a short list of what would help: `sjpsim advise`.
#pragma once

#include "model/study/advice.hpp"
#include "sim/lab/experiments/search.hpp"

namespace sjp {

struct AdviceWithRuns {
  Advice advice;
  /// Today's set-up, and then the one advised, if there is one.
  std::vector<Case> cases;
  std::vector<RunResult> runs;
};

/// One run of it, here, with its causes.
[[nodiscard]] RunResult explained(Case run);

/// The inputs are today's set-up. The causes are those of `to_explain`, which is the record if
/// there is one. Without `replicas`, their number follows from the trace's size.
[[nodiscard]] AdviceWithRuns advise(const Inputs& inputs, const Case& to_explain,
                                    std::optional<std::size_t> replicas,
                                    const BatchRunner& run_batch);

}  // namespace sjp
