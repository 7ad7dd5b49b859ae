// The table: all that a decision needs to know of the cluster. The daemon builds it, and the
// hook reads it from a file, so every type here is a plain aggregate.
#pragma once

#include "model/room/site.hpp"
#include "model/slurm/availability.hpp"
#include "model/slurm/snapshot.hpp"

namespace sjp {

/// Free space now, a column to a quantity and a row to a node. Claims can take it below zero.
struct Room {
  std::vector<std::int32_t> cpus;
  std::vector<std::int32_t> gpus;
  std::vector<std::int64_t> mem_mb;
  /// Empty on a cluster that counts none.
  std::vector<Gres> gres;
  std::vector<NodeCondition> condition;
  /// When the node's last job reaches its limit; zero if none runs, or if no rule asks.
  std::vector<Time> busy_until;
  /// Holds that are yet to begin, in order of node: reservations (rule `reservations`) and planned
  /// starts (rule `backfill-plans`).
  std::vector<Booking> bookings;

  bool operator==(const Room&) const = default;

  [[nodiscard]] Tres free(NodeIndex node) const {
    return {.cpus = cpus[node],
            .gpus = gpus[node],
            .mem_mb = mem_mb[node],
            .gres = gres.empty() ? Gres{} : gres[node]};
  }
  void set(NodeIndex node, const Tres& amount);
  void take(NodeIndex node, const Tres& amount) { set(node, free(node) -= amount); }
  void give(NodeIndex node, const Tres& amount) { set(node, free(node) += amount); }
};

/// The CPUs in use under a QOS that caps them, by one user or, with `account` set, one account.
struct CapUse {
  std::string qos;
  std::string account;
  std::uint32_t uid = 0;
  std::int32_t cpus = 0;

  auto operator<=>(const CapUse&) const = default;
};

/// A shape of job that the site runs, and its share of the demand.
struct ShapeDemand {
  Tres shape;
  double weight = 0;

  bool operator==(const ShapeDemand&) const = default;
};

/// The jobs that one user has in the queue under one account and QOS.
struct Submitted {
  std::string qos;
  std::string account;
  std::uint32_t uid = 0;
  /// With those on loan, which Slurm no longer counts under that QOS.
  std::int32_t jobs = 0;
  std::int32_t on_loan = 0;

  bool operator==(const Submitted&) const = default;
};

/// The part of the table that changes as jobs come and go.
struct Load {
  Room room;
  /// The holds of running jobs and present reservations, in order of node, then end. Filled only
  /// under `pin.wait_for_room`.
  std::vector<Booking> releases;
  /// Ascending. Filled only under `pin.enabled`, and only with uses that one node more could take
  /// past a cap.
  std::vector<CapUse> cap_use;
  /// Filled only under lending, for each QOS that caps submissions.
  std::vector<Submitted> submitted;
  /// Filled only for a scoring rule that learns.
  std::vector<ShapeDemand> shapes;
  double wide_share = 0;

  bool operator==(const Load&) const = default;
};

struct QueueSummary;

struct Table {
  std::shared_ptr<const Site> site;
  std::shared_ptr<const Load> load;
  /// Changes whenever `site` or `load` does; marks carry it as `v`.
  std::uint64_t version = 0;
  /// The times of the reads that it came from (rule `stale-table`).
  Time nodes_read_at = 0;
  Time queue_read_at = 0;
  /// What the next `build_table` need not work out again. Not stored.
  std::shared_ptr<const QueueSummary> summary;
  /// Those that `load` was made of; null if reservations went into it too, which turn on the time.
  std::shared_ptr<const NodeStates> nodes;
};

/// The parts of `Load` that are worked out only for a score that reads them.
struct Learning {
  bool shapes = false;
  bool width = false;
  bool busy_until = false;
};

/// Keeps of `previous`, which may be empty, whatever still holds. `version` goes up by one if
/// anything else than the times differs.
[[nodiscard]] Table build_table(const Snapshot& snapshot, const Settings& settings,
                                const Table& previous, Learning learning);

/// When time alone next changes the table of this snapshot: a reservation begins or ends.
[[nodiscard]] Time table_changes_at(const Snapshot& snapshot);

}  // namespace sjp
