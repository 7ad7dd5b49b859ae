// Jobs that differ only in age and limit stand in one line, where the older always has the higher
// priority. A line has a lane in each of its partitions.
#pragma once

#include "sim/engine/priority/accounts.hpp"
#include "sim/engine/queue/sized_request.hpp"
#include "sim/engine/select/tenancy.hpp"

namespace sjp::engine {

/// A job's place in the engine, used again once the job is gone.
using JobSlot = std::uint32_t;

struct PendingEntry {
  /// With `order`, it sorts a line and breaks ties. Where age counts, it is `accrues_from`, or
  /// later under a limit on accrual. Otherwise it is zero.
  Time rank_at = 0;
  Time accrues_from = 0;
  Seconds limit_s = 0;
  /// Counts submissions.
  std::uint32_t order = 0;
  JobSlot job = 0;
  /// The last backfill cycle that promised it nodes.
  std::uint32_t booked_in_cycle = 0;
  /// It has left, and goes at the next `PendingQueue::tidy`.
  bool is_gone = false;
};

/// A line in one of its partitions.
struct Lane {
  const PartitionRequest* option = nullptr;
  std::vector<Cap> caps;
  /// Higher goes first, whatever the priority: a reservation, then a QOS that preempts, then the
  /// tier.
  std::uint32_t rank = 0;
  ShareHolder holder = 0;
  std::uint32_t user = 0;
  /// The present walk has left all its jobs behind.
  bool is_passed = false;
  const Allocations* machine = nullptr;

  [[nodiscard]] const Shape& shape() const { return option->shape; }
  [[nodiscard]] UserInPartition tenant() const { return {user, option->partition}; }
  /// The first cap that holds its jobs back, or `Reason::none`.
  [[nodiscard]] Reason capping_reason() const {
    for (const Cap& cap : caps) {
      if (cap.is_reached() && !(cap.counts_distinct_nodes() && fits_on_nodes_of(*cap.use)))
        return cap.reason;
    }
    return Reason::none;
  }
  [[nodiscard]] bool is_capped() const { return capping_reason() != Reason::none; }
  /// At a cap on nodes, a job may still have those that the cap counts already. Returns whether
  /// there is such a cap.
  bool keep_to_counted_nodes(NodeSet& nodes) const;
  [[nodiscard]] bool fits_on_nodes_of(const Use& use) const;
};

/// All that the jobs of one line have in common.
struct LineKey {
  static constexpr Seconds ages_freely = -1;

  const SizedRequest* demand = nullptr;
  const Owner* owner = nullptr;
  /// Added to the priority: nice, with its sign turned.
  std::int64_t bias = 0;
  /// An update sets a job's age until the next refresh.
  Seconds fixed_age_s = ages_freely;
  /// The array's id, or zero.
  std::uint32_t array = 0;
  std::int32_t throttle = 0;
  /// Only where a cap on run minutes or a budget tells jobs apart by it.
  Seconds limit_s = 0;
  /// The same for the components of one heterogeneous job, or zero.
  std::uint32_t het_job = 0;

  bool operator==(const LineKey&) const = default;
};

/// All that can hold the line's jobs back in one partition: limits, then a throttle, then licences.
[[nodiscard]] std::vector<Cap> caps_on(Accounts& accounts, const LineKey& key,
                                       const PartitionRequest& option);

struct PendingLine {
  LineKey key;
  std::shared_ptr<const SizedRequest> demand;
  std::vector<Lane> lanes;
  /// For `SizedRequest::strays`.
  std::vector<Lane> strays;
  /// Those before `first` have left.
  std::vector<PendingEntry> entries;
  std::size_t first = 0;
  /// The shortest limit among the entries, and how many have it.
  Seconds shortest_s = unlimited;
  std::size_t shortest_count = 0;
  /// The fewest CPUs that a job of it takes in any lane.
  std::int32_t least_cpus = no_cap;
  /// The jobs that point to it, held and running ones too.
  std::size_t members = 0;
  /// Its position among the lines with entries.
  std::size_t position = 0;
  /// One past the last entry that is gone, or zero.
  std::size_t gone_until = 0;
  /// Its first job is not the one that `QueueOrder` knows.
  bool is_moved = false;
};

/// One lane, at the job that is next in it.
struct Cursor {
  static constexpr unsigned priority_bits = 32;

  /// Higher goes first: the lane's rank, then the priority.
  std::uint64_t standing = 0;
  Time rank_at = 0;
  std::uint32_t order = 0;
  std::uint32_t position = 0;
  PendingLine* line = nullptr;
  Lane* lane = nullptr;
  double ageless_priority = 0;

  [[nodiscard]] PendingEntry& entry() const { return line->entries[position]; }
  [[nodiscard]] std::uint32_t priority() const { return static_cast<std::uint32_t>(standing); }
  [[nodiscard]] bool goes_before(const Cursor& other) const {
    if (standing != other.standing) return standing > other.standing;
    if (rank_at != other.rank_at) return rank_at < other.rank_at;
    if (order != other.order) return order < other.order;
    return lane->option->partition < other.lane->option->partition;
  }
};

}  // namespace sjp::engine
