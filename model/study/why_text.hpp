// The causes of a run's waiting, in words.
#pragma once

#include "model/study/study.hpp"

namespace sjp {

/// `61%`, or `<1%`.
[[nodiscard]] std::string share_text(double share);

/// How long jobs wait, and how busy the CPUs or GPUs that they want are; then the first causes,
/// with what is behind them; then who waits.
[[nodiscard]] Names why_sentences(const RunResult& run);

/// How far the causes of a record can be trusted: what was assumed, and the check against Slurm.
[[nodiscard]] Names basis_sentences(const Why& why);

}  // namespace sjp
