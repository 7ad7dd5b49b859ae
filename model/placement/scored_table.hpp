#pragma once

#include "model/placement/score/score.hpp"

namespace sjp {

/// Then a job of one partition stays as it was submitted, whatever room there is.
[[nodiscard]] inline bool chooses_nothing(const Settings& settings) {
  return !settings.pin.enabled && settings.topology.only_alternatives &&
         settings.topology.alternatives.empty() &&
         settings.policy.user_nodes == UserChoice::follow &&
         rule_of(settings.policy).keeps_all_partitions;
}

/// The table, with what the site's score learns from the queue.
[[nodiscard]] inline Table build_table(const Snapshot& snapshot, const Settings& settings,
                                       const Table& previous) {
  Learning learning = chooses_nothing(settings) ? Learning{} : rule_of(settings.policy).learns;
  learning.busy_until |= settings.pin.time_aware;
  return build_table(snapshot, settings, previous, learning);
}

}  // namespace sjp
