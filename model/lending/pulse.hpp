// Rule `pulse`: raising a QOS's CPU caps for a moment while the machine stands idle.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

/// Total phi over total CPUs of the managed nodes.
[[nodiscard]] double idle_share(const Snapshot& snapshot, const Table& table);

/// Rule `pulse`: the caps of a pulse.
[[nodiscard]] CpuCaps raised_caps(CpuCaps base, double ceiling);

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
