// The one decision: which partitions and node a job gets. The hook, the daemon and the
// simulator all call it.
#pragma once

#include "model/placement/explanation.hpp"
#include "model/room/table.hpp"

namespace sjp {

struct Placement {
  Decline decline = Decline::none;
  /// By falling `PriorityTier`. Empty when declined.
  Names partitions;
  /// The node, or empty.
  std::string pin;
  /// `user_nodes = "ignore"`: clear `--nodelist` and `--exclude`, then set the pin.
  bool drops_user_nodes = false;
  /// The whole new AdminComment, on a decline too. Without one, the job keeps its own.
  std::optional<std::string> admin_comment;
  /// The mark's fields, or the reason for a decline: what `sjp.place()` returns.
  std::string note;

  /// The job as Slurm will size it, where that was worked out.
  Tres size;
  Seconds limit_s = 0;
  /// False when placed without room (rules `no-room` and `wait-pins`).
  bool has_room = false;

  [[nodiscard]] bool placed() const { return decline == Decline::none; }
};

/// Decides as `enforce` would, whatever the mode, from the table alone.
[[nodiscard]] Placement place(const Table& table, const Request& request, Time now,
                              Explanation* explanation = nullptr);

/// A decline with its mark, for a caller that has no table to ask.
[[nodiscard]] Placement declined(const Request& request, Decline reason, bool in_words = false);

/// The answer in observe mode.
[[nodiscard]] Placement observed(const Request& request, const Settings& settings);

/// The request as the controller holds it after the hook.
[[nodiscard]] Request applied(Request request, const Placement& placement);

}  // namespace sjp
