// The scalar types that every other file counts in.
#pragma once

#include <cstdint>
#include <limits>

namespace sjp {

/// Calendar time in whole seconds: since the epoch, or on a trace's own clock.
using Time = std::int64_t;
using Seconds = std::int64_t;

/// Both leave headroom, so that adding a time limit to a time never overflows.
inline constexpr Time never = std::numeric_limits<Time>::max() / 4;
inline constexpr Seconds unlimited = never;

inline constexpr Seconds minute_s = 60;
inline constexpr Seconds hour_s = 60 * minute_s;
inline constexpr Seconds day_s = 24 * hour_s;

/// A count or an amount that nothing bounds.
inline constexpr std::int32_t no_cap = std::numeric_limits<std::int32_t>::max();

/// Positions in `Cluster::nodes` and `Cluster::partitions`.
using NodeIndex = std::uint32_t;
using PartitionIndex = std::uint32_t;

struct Tres {
  std::int32_t cpus = 0;
  std::int32_t gpus = 0;
  std::int64_t mem_mb = 0;

  bool operator==(const Tres&) const = default;

  [[nodiscard]] constexpr bool covers(const Tres& need) const {
    return cpus >= need.cpus && mem_mb >= need.mem_mb && gpus >= need.gpus;
  }
  constexpr Tres& operator+=(const Tres& other) {
    cpus += other.cpus;
    gpus += other.gpus;
    mem_mb += other.mem_mb;
    return *this;
  }
  constexpr Tres& operator-=(const Tres& other) {
    cpus -= other.cpus;
    gpus -= other.gpus;
    mem_mb -= other.mem_mb;
    return *this;
  }
};

/// Quantity by quantity.
[[nodiscard]] constexpr Tres least_of(const Tres& one, const Tres& other) {
  return {.cpus = one.cpus < other.cpus ? one.cpus : other.cpus,
          .gpus = one.gpus < other.gpus ? one.gpus : other.gpus,
          .mem_mb = one.mem_mb < other.mem_mb ? one.mem_mb : other.mem_mb};
}

/// What a job or a reservation holds on one node.
struct NodeAllocation {
  NodeIndex node = 0;
  Tres held;

  bool operator==(const NodeAllocation&) const = default;
};

}  // namespace sjp
