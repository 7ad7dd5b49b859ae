// The room that may be lent: what is idle, and that no job under its caps waits for or is likely
// to.
#pragma once

#include <map>

#include "model/lending/refusal.hpp"
#include "model/room/demand.hpp"
#include "model/room/layout.hpp"
#include "model/room/table.hpp"
#include "model/slurm/holding.hpp"

namespace sjp {

/// What the job would hold in the partition, as far as that can be told without looking for nodes.
[[nodiscard]] Holding expected_in(const Site& site, PartitionIndex partition,
                                  const Request& request);

/// Free room could start it, and we can tell how much it takes.
[[nodiscard]] bool is_plain(const Request& request, const Cluster& cluster);

/// CPUs, memory and GPUs, in the order of `Shares`.
using Amounts = std::array<std::int64_t, 3>;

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

  /// What running loans hold in one partition's nodes.
  struct Lent {
    Amounts all{};
    /// Of those that are likely to be held for a day or more, and that could be.
    Amounts likely_long{};
    Amounts maybe_long{};
  };

  /// `lent` is by partition.
  LoanRoom(const Table& table, const Layout& layout, std::span<const Lent> lent, Time now);

  /// So many jobs under their caps wait for that much each, in any of these.
  void add_waiting(std::span<const PartitionIndex> partitions, const Tres& size, std::int32_t jobs);
  /// For a job that is about to start, and is owed its room.
  void take(std::span<const NodeAllocation> shares);
  /// For a loan that is about to start.
  void add_loan(std::span<const NodeAllocation> shares, Length length);

  /// What jobs under their caps hold or wait for.
  [[nodiscard]] Shares wanted_in(PartitionIndex partition) const;
  /// Whether the partition could spare anything at all.
  [[nodiscard]] bool has_spare(PartitionIndex partition) const;
  /// Whether it has `min_idle_share` of its CPUs idle, without which it lends nothing.
  [[nodiscard]] bool may_lend(PartitionIndex partition) const;
  /// Why it cannot spare so much for so long.
  [[nodiscard]] Refusal refusal_of(PartitionIndex partition, const Tres& size, Length length,
                                   const Demand& demand) const;

  /// Where the job could start now, beside every start that backfill has planned.
  [[nodiscard]] std::optional<Place> find(const Shape& shape, Seconds limit_s,
                                          const Request& request);

 private:
  /// Of a partition's nodes in service.
  struct Pool {
    Amounts capacity{};
    Shares idle{};
    Shares waiting{};
    Shares lent{};
    /// Of `lent`, what is likely to be held for a day or more, and what could be.
    Shares likely_long{};
    Shares maybe_long{};
    /// Of `lent`, since this round began.
    Shares just_lent{};

    void add(Shares& sum, const Amounts& amount, double times = 1) const;
    void add(Shares& sum, const Tres& amount, double times = 1) const {
      add(sum, Amounts{amount.cpus, amount.mem_mb, amount.gpus}, times);
    }
  };

  /// Room only shrinks, so the next search for the same can go on from this one.
  struct Search {
    /// No node before it has anything for the job.
    NodeIndex first = 0;
    bool has_failed = false;
  };

  [[nodiscard]] const Room& room() const { return taken_ ? *taken_ : load_.room; }

  const Site& site_;
  const Load& load_;
  const Layout& layout_;
  Time now_;
  /// The table's room, once something has been taken from it.
  std::optional<Room> taken_;
  std::vector<Pool> pools_;
  std::map<std::pair<const Shape*, Seconds>, Search> searches_;
};

}  // namespace sjp
