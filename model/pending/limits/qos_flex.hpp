// Rules `flex` and `pulse`: letting jobs past a CPU cap while the machine stands idle.
#pragma once

#include "model/pending/upkeep.hpp"

namespace sjp {

/// Total phi over total CPUs of the managed nodes.
[[nodiscard]] double idle_share(const Snapshot& snapshot, const Table& table);

/// Rule `flex`: capped jobs that can start now go to the flex QOS, by falling priority.
[[nodiscard]] ChangeSet move_to_flex(const Snapshot& snapshot, const Table& table,
                                     const ManualEdits& manual_edits, Time now);

/// Rule `flex`: those that are still pending go back; at once, if flex has been turned off.
[[nodiscard]] ChangeSet revert_flex(const Queue& queue, const LimitsSettings& limits, Time now);

/// Rule `pulse`: each QOS that holds back a job which has room, and would fit the raised caps.
[[nodiscard]] Names qos_worth_raising(const Snapshot& snapshot, const Table& table, Time now);

/// Rule `pulse`: when a pulse begins, and when it ends early. Its times may be on any one clock.
class Pulse {
 public:
  enum class Action : std::uint8_t { none, raise, lower };

  /// One look at the cluster. `wanted` says that a capped job fits.
  Action step(const LimitsSettings& limits, double idle, bool wanted, Time now);

  /// For a pause, or a change of mode. The cool-down applies all the same.
  Action interrupt(const LimitsSettings& limits, Time now);

  /// When the same cluster would give another answer.
  [[nodiscard]] Time next_step_at(Time now) const;

 private:
  std::int32_t steps_in_a_row_ = 0;
  Time raised_until_ = 0;
  Time rests_until_ = 0;
};

}  // namespace sjp
