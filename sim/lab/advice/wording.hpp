// The sentences of the advice.
#pragma once

#include "model/study/advice.hpp"
#include "sim/lab/experiments/validate.hpp"

namespace sjp {

/// A counsel that has only `fit` and `is_trusted`.
[[nodiscard]] Counsel with_fit(const Inputs& inputs, const std::optional<Validation>& fit);

/// Empty unless jobs hardly wait, or the trace is too short to judge.
[[nodiscard]] Names why_no_advice(const Trace& trace, const RunResult& today);

/// The proposal's own step, and what the user and the others would save.
[[nodiscard]] std::string letter_to_user(const Proposal& proposal, const RunResult& run,
                                         const RunResult& today);

[[nodiscard]] Names advice_verdict(const Counsel& counsel, const Why& why);

}  // namespace sjp
