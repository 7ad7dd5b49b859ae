// Whether the trace and its replay are good enough to advise from.
#pragma once

#include "model/study/advice.hpp"
#include "sim/lab/change/cases.hpp"

namespace sjp {

[[nodiscard]] Fit fit_of(const WorkloadSource& jobs, const RunResult& replayed);
/// Empty unless jobs hardly wait, the replay is far from the record, or the trace is too short.
[[nodiscard]] Names why_no_advice(const Trace& trace, const RunResult& today, const Fit& fit);

}  // namespace sjp
