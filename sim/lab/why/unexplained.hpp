// The waiting that a record shows and nothing explains, which a replay can keep.
#pragma once

#include "sim/lab/change/cases.hpp"

namespace sjp {

/// With its `unexplained_s` filled in. The scenario is the site as it was, and has the same jobs.
/// It stays empty if that is under 1% of the waiting, or would take the replay further from the
/// record; the trace then has a warning.
[[nodiscard]] Trace with_unexplained(Trace trace, const Scenario& site);

/// For `RunResult::given_wait_share`.
[[nodiscard]] std::optional<double> given_wait_share(const Case& run);

}  // namespace sjp
