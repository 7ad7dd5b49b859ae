#include "sim/engine/priority/caps.hpp"

namespace sjp::engine {

bool Cap::is_spent() const {
  if (!is_budget()) return false;
  const double kept = use->timed->is_refilled ? 0 : use->timed->spent;
  return asks > most - TimedUse::whole(kept);
}

void Cap::ask_for(std::int64_t amount, Seconds limit_s) {
  asks = amount;
  if (const TimedUse* const timed = use->timed) {
    const double factor = weighs_request ? usage_factor : 1;
    asks =
        timed->counts_request
            ? TimedUse::whole(static_cast<double>(amount) * static_cast<double>(limit_s) * factor)
            : std::min<std::int64_t>(amount, 1);
    // Slurm takes nothing to be in use for a job that will not be charged.
    if (usage_factor == 0 && asks <= most) most = none;
  }
  if (amount == 0) most = none;
}

}  // namespace sjp::engine
