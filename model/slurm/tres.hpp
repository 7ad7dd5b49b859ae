// The scalar types that every other file counts in.
#pragma once

#include <cstdint>
#include <limits>
#include "model/util/time.hpp"

namespace sjp {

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

[[nodiscard]] constexpr Tres most_of(const Tres& one, const Tres& other) {
  return {.cpus = one.cpus > other.cpus ? one.cpus : other.cpus,
          .gpus = one.gpus > other.gpus ? one.gpus : other.gpus,
          .mem_mb = one.mem_mb > other.mem_mb ? one.mem_mb : other.mem_mb};
}

/// What a job or a reservation holds on one node.
struct NodeAllocation {
  NodeIndex node = 0;
  Tres held;

  bool operator==(const NodeAllocation&) const = default;
};

}  // namespace sjp
