// The one decision: which partitions and node a job gets. The hook, the daemon and the
// simulator all call it.
#pragma once

#include "model/room/table.hpp"

namespace sjp {

/// Rule `declines`, and the two states in which the hook stands aside.
enum class Decline : std::uint8_t {
  none,
  not_batch,
  gpu,
  reservation,
  constraint,
  multi_node,
  no_memory,
  heterogeneous,
  cron,
  account,
  partition,
  no_table,
  stale,
  no_usable_node,
  no_partition_for_nodes,
  no_room,
  error,
  observe,
  disabled,
  site_rule,
};

/// As marks and `sjp.place()` spell it, such as `no room`.
[[nodiscard]] std::string_view to_string(Decline reason);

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

/// The figures behind a placement, for people.
struct Explanation {
  struct PartitionRow {
    std::string name;
    std::int32_t tier = 0;
    /// The filter that barred it and why, or empty.
    std::string_view filter;
    std::string barred;
    std::int32_t nodes_with_room = 0;
    /// The least loss of the bucket's typical job, if that has room.
    std::optional<double> cost;
    bool chosen = false;
  };
  struct NodeRow {
    std::string name;
    Tres free;
    double loss = 0;
    double mismatch = 0;
    bool finalist = false;
  };

  std::vector<PartitionRow> partitions;
  /// The candidates for a pin, best first.
  std::vector<NodeRow> nodes;
  /// What decided, a plain sentence to a step.
  Names steps;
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
