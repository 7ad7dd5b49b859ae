// Trackable resources: the amounts that a node has and that a job holds.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>
#include "model/util/time.hpp"

namespace sjp {

/// A count or an amount that nothing bounds.
inline constexpr std::int32_t no_cap = std::numeric_limits<std::int32_t>::max();

/// The most that any input may state: more than any cluster has.
inline constexpr std::int32_t max_count = 1 << 28;
inline constexpr std::int64_t max_mem_mb = std::int64_t{1} << 40U;
/// A job is sized as if it asked for no more than these, so that CPUs times MB cannot overflow.
inline constexpr std::int32_t max_job_cpus = 1 << 24;
inline constexpr std::int64_t max_job_mb = std::int64_t{1} << 36U;

/// Positions in `Cluster::nodes` and `Cluster::partitions`.
using NodeIndex = std::uint32_t;
using PartitionIndex = std::uint32_t;

/// A generic resource or a licence, by its name in lower case: `gpu:a100`, `fpga` or `matlab`.
struct NamedCount {
  std::string name;
  std::int64_t count = 0;

  auto operator<=>(const NamedCount&) const = default;
};

using NamedCounts = std::vector<NamedCount>;

/// Generic resources on one node, each at the position of its name in `Cluster::gres`. It has a
/// fixed size, so that no decision allocates, and narrow counts, so that adding two is quick.
using Gres = std::array<std::int16_t, 16>;

/// Typed GPUs count twice, as in Slurm: in `gpus`, and in `gres` under their type. A job that takes
/// GPUs of any type lowers only `gpus`.
struct Tres {
  std::int32_t cpus = 0;
  std::int32_t gpus = 0;
  std::int64_t mem_mb = 0;
  Gres gres{};

  bool operator==(const Tres& other) const {
    return cpus == other.cpus && gpus == other.gpus && mem_mb == other.mem_mb &&
           __builtin_memcmp(&gres, &other.gres, sizeof gres) == 0;
  }

  [[nodiscard]] bool covers(const Tres& need) const {
    return cpus >= need.cpus && mem_mb >= need.mem_mb && gpus >= need.gpus &&
           (!need.has_gres() || covers(need.gres));
  }
  /// A generic resource that is overdrawn matters only to a job that needs it.
  [[nodiscard, gnu::cold]] bool covers(const Gres& need) const {
    return std::ranges::equal(gres, need,
                              [](auto has, auto needs) { return needs <= 0 || needs <= has; });
  }
  [[nodiscard]] bool has_gres() const {
    const auto [first, second, third, fourth] = std::bit_cast<std::array<std::uint64_t, 4>>(gres);
    return (first | second | third | fourth) != 0;
  }

  /// Applies the operation to each quantity and the other's.
  template <class Operation>
  Tres& combine(const Tres& other, Operation operation) {
    cpus = operation(cpus, other.cpus);
    gpus = operation(gpus, other.gpus);
    mem_mb = operation(mem_mb, other.mem_mb);
    // A copy cannot overlap, so the compiler makes vector instructions of the loop.
    const Gres theirs = other.gres;
#pragma GCC unroll 2
    for (std::size_t at = 0; at < gres.size(); ++at) {
      gres[at] = static_cast<std::int16_t>(operation(gres[at], theirs[at]));
    }
    return *this;
  }
  Tres& operator+=(const Tres& other) { return combine(other, std::plus()); }
  Tres& operator-=(const Tres& other) { return combine(other, std::minus()); }
};

/// Without generic resources, for lists that are long or often moved.
struct BasicTres {
  std::int32_t cpus = 0;
  std::int32_t gpus = 0;
  std::int64_t mem_mb = 0;

  bool operator==(const BasicTres&) const = default;

  [[nodiscard]] Tres tres() const { return {.cpus = cpus, .gpus = gpus, .mem_mb = mem_mb}; }
  [[nodiscard]] bool covers(const Tres& need) const {
    return cpus >= need.cpus && mem_mb >= need.mem_mb && gpus >= need.gpus;
  }
  void take(const Tres& amount) {
    *this = {cpus - amount.cpus, gpus - amount.gpus, mem_mb - amount.mem_mb};
  }
  void add_to(Tres& total) const {
    total.cpus += cpus;
    total.gpus += gpus;
    total.mem_mb += mem_mb;
  }
};

[[nodiscard]] inline Tres operator-(Tres one, const Tres& other) { return one -= other; }

/// Quantity by quantity.
[[nodiscard]] inline Tres least_of(Tres one, const Tres& other) {
  return one.combine(other, [](auto mine, auto theirs) { return std::min(mine, theirs); });
}
[[nodiscard]] inline Tres most_of(Tres one, const Tres& other) {
  return one.combine(other, [](auto mine, auto theirs) { return std::max(mine, theirs); });
}

/// What a job or a reservation holds on one node.
struct NodeAllocation {
  NodeIndex node = 0;
  Tres held;

  bool operator==(const NodeAllocation&) const = default;
};

[[nodiscard]] constexpr std::int64_t divided_up(std::int64_t amount, std::int64_t by) {
  return (amount + by - 1) / by;
}

}  // namespace sjp
