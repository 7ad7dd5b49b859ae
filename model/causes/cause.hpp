// Why a job waits, and why a CPU is idle. The simulator and the real queue share these.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace sjp {

/// In the order of the columns that scripts read. docs/why.md has the order of the tests.
enum class Cause : std::uint8_t {
  limit,
  throttle,
  reserved,
  partition,
  memory,
  gpus,
  licenses,
  fragmented,
  full,
  latency,
  never_starts,
  outage,
  constraint,
  unexplained,
  no_demand,
};

struct CauseInfo {
  Cause cause;
  std::string_view name;
  /// For a chart's legend.
  std::string_view label;
  /// It follows "a job waits because".
  std::string_view because;
};

inline constexpr std::array<CauseInfo, 15> all_causes{{
    {Cause::limit, "limit", "A cap", "a cap of its QOS or association holds it"},
    {Cause::throttle, "throttle", "An array's own throttle", "its array's %N holds it"},
    {Cause::reserved, "reserved", "Room kept for others",
     "the room is kept for other jobs, or by a reservation"},
    {Cause::partition, "partition", "Room only in another partition",
     "the only room is outside its partitions"},
    {Cause::memory, "memory", "No memory", "the CPUs are free, but the memory is not"},
    {Cause::gpus, "gpus", "No GPUs", "the CPUs are free, but the GPUs are not"},
    {Cause::licenses, "licenses", "No licence", "the CPUs are free, but a licence is not"},
    {Cause::fragmented, "fragmented", "Scattered room",
     "enough is free, but scattered over too many nodes"},
    {Cause::full, "full", "A full cluster", "too few CPUs are free"},
    {Cause::latency, "latency", "The scheduler's delay",
     "it fits, and the scheduler has not yet come to it"},
    {Cause::never_starts, "never", "No start is possible", "it cannot start until a person acts"},
    {Cause::outage, "outage", "Nodes out of service",
     "it would fit on nodes that are out of service"},
    {Cause::constraint, "constraint", "Its own constraint",
     "it would fit, but for the features or nodes that it asks for"},
    {Cause::unexplained, "unexplained", "Unexplained", "nothing that we know of holds it"},
    {Cause::no_demand, "no_demand", "No job wants them", "no waiting job could use them"},
}};

[[nodiscard]] constexpr const CauseInfo& info_of(Cause cause) {
  return all_causes.at(static_cast<std::size_t>(cause));
}

/// An amount for each cause.
struct ByCause {
  std::array<double, all_causes.size()> amounts{};

  bool operator==(const ByCause&) const = default;

  double& operator[](Cause cause) { return amounts[static_cast<std::size_t>(cause)]; }
  double operator[](Cause cause) const { return amounts[static_cast<std::size_t>(cause)]; }
  [[nodiscard]] double total() const { return std::reduce(amounts.begin(), amounts.end()); }
  [[nodiscard]] double share_of(Cause cause) const {
    return total() > 0 ? (*this)[cause] / total() : 0;
  }
  void add(const ByCause& more, double times = 1) {
    for (std::size_t at = 0; at < amounts.size(); ++at) amounts[at] += times * more.amounts[at];
  }
  [[nodiscard]] Cause largest() const {
    Cause most = Cause::limit;
    for (const CauseInfo& info : all_causes) {
      if ((*this)[info.cause] > (*this)[most]) most = info.cause;
    }
    return most;
  }
};

/// Of the nodes in service.
struct IdleByCause {
  ByCause cpus;
  ByCause gpus;
};

}  // namespace sjp
