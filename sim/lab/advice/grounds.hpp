// Whether the trace and its replay are good enough to advise from.
#pragma once

#include "model/study/advice.hpp"
#include "sim/lab/experiments/validate.hpp"

namespace sjp {

/// Advice that has only `fit` and `is_trusted`.
[[nodiscard]] Advice with_fit(const Inputs& inputs, const std::optional<Validation>& fit);

/// Empty unless jobs hardly wait, or the trace is too short to judge.
[[nodiscard]] Names why_no_advice(const Trace& trace, const RunResult& today);

}  // namespace sjp
