// The room that may be lent: what is idle, and that no job under its caps waits for or is likely
// to.
#pragma once

#include <map>

#include "model/lending/demand.hpp"
#include "model/lending/refusal.hpp"
#include "model/room/table.hpp"
#include "model/slurm/holding.hpp"

namespace sjp {

/// What the job would hold in the partition, as far as that can be told without looking for nodes.
[[nodiscard]] Holding expected_in(const Site& site, PartitionIndex partition,
                                  const Request& request);

/// Which partitions have nodes in common, and so draw on each other's room.
using Neighbours = std::vector<std::vector<PartitionIndex>>;
[[nodiscard]] Neighbours neighbours_in(const Cluster& cluster);

class LoanRoom {
 public:
  struct Length {
    Seconds likely_s = 0;
    Seconds limit_s = 0;
  };

  struct Place {
    std::vector<NodeAllocation> shares;
    Holding held;
  };

  LoanRoom(const Table& table, const Neighbours& neighbours, Time now);

  /// So many jobs under their caps wait for that much each, in any of these.
  void add_waiting(std::span<const PartitionIndex> partitions, const Tres& size, std::int32_t jobs);
  /// For a job that is about to start, and is owed its room.
  void take(PartitionIndex partition, std::span<const NodeAllocation> shares);
  /// A loan that runs, or one that is about to and whose room is not yet taken.
  void add_loan(PartitionIndex partition, std::span<const NodeAllocation> shares, Length length,
                bool runs);

  /// What jobs under their caps hold or wait for.
  [[nodiscard]] Shares wanted_in(PartitionIndex partition) const;
  /// Whether the partition could spare anything at all.
  [[nodiscard]] bool has_spare(PartitionIndex partition) const;
  /// Why it cannot spare so much for so long.
  [[nodiscard]] Refusal refusal_of(PartitionIndex partition, const Tres& size, Length length,
                                   const Demand& demand) const;

  /// Where the job could start now, beside every start that backfill has planned.
  [[nodiscard]] std::optional<Place> find(PartitionIndex partition, const Request& request);

 private:
  /// Of a partition's nodes in service.
  struct Pool {
    Tres capacity;
    Shares idle{};
    Shares waiting{};
    Shares lent{};
    /// Of `lent`, what is likely to be held for a day or more, and what could be.
    Shares likely_long{};
    Shares maybe_long{};
    /// Of `lent`, since this round began.
    Shares just_lent{};

    void add(Shares& sum, const Tres& amount, double times = 1) const;
  };

  /// Calls `visit(pool, held)` for each share and each pool that has its node.
  template <class Visit>
  void for_each_pool(PartitionIndex partition, std::span<const NodeAllocation> shares, Visit visit);

  const Site& site_;
  const Neighbours& neighbours_;
  Time now_;
  Room room_;
  std::vector<Pool> pools_;
  /// Room only shrinks, so a job like one of these has none either.
  std::vector<std::pair<PartitionIndex, const Request*>> without_room_;
};

}  // namespace sjp
