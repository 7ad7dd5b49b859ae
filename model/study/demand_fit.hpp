// Fitting `policy.demand` to the jobs that a site has run.
#pragma once

#include "model/settings/settings.hpp"
#include "model/study/trace.hpp"

namespace sjp {

struct DemandFit {
  DemandMix demand;
  double demand_median = 0;
  /// The jobs that counted, and their work.
  std::int64_t jobs = 0;
  double cpu_hours = 0;
};

/// Quantiles of MB per CPU, weighted by CPU-seconds, over the single-node jobs without GPUs that
/// were submitted from `since` until before `until`. Throws `Error` if there are none.
[[nodiscard]] DemandFit fit_demand(const Trace& trace, Time since = 0, Time until = never);

/// A `[policy]` block for `sjp.toml`.
[[nodiscard]] std::string policy_block(const DemandFit& fit);

}  // namespace sjp
