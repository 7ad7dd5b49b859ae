// The causes of a run's waiting, in words.
#pragma once

#include "model/study/study.hpp"

namespace sjp {

/// `61%`, or `<1%`.
[[nodiscard]] std::string share_text(double share);

/// How long jobs wait and how busy the CPUs are; then the first causes, with what is behind them.
[[nodiscard]] Names why_sentences(const RunResult& run);

}  // namespace sjp
