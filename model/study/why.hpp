// Why the jobs of a run waited, and why its CPUs were idle.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/causes/cause.hpp"
#include "model/util/time.hpp"

namespace sjp {

struct Why {
  /// Seconds of waiting, by a name.
  using Table = std::map<std::string, ByCause>;

  ByCause wait_s;
  ByCause idle_cpu_hours;
  /// By the cap or setting behind it, in words. Waiting with none behind it is left out.
  Table behind;
  /// By the name of a grouping, and then of a group.
  std::map<std::string, Table> by;

  /// Means over equal steps of this time.
  Time from = 0;
  Time until = 0;
  std::vector<ByCause> waiting_jobs;
  std::vector<ByCause> idle_cpus;

  /// Adds the sums of another. The course over time stays that of the first.
  void add(const Why& other, double times);
  /// What lies behind most of the waiting of that cause, or nothing.
  [[nodiscard]] std::string most_behind(Cause cause) const;
};

/// The rows that have any waiting, the most first.
[[nodiscard]] std::vector<std::pair<std::string, ByCause>> ranked(const Why::Table& table);
[[nodiscard]] std::vector<CauseInfo> ranked(const ByCause& amounts);

}  // namespace sjp
