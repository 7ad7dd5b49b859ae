#pragma once

#include "model/placement/score/score.hpp"

namespace sjp {

/// The table, with what the site's score learns from the queue.
[[nodiscard]] inline Table build_table(const Snapshot& snapshot, const Settings& settings,
                                       const Table& previous) {
  return build_table(snapshot, settings, previous, rule_of(settings.policy).learns);
}

}  // namespace sjp
