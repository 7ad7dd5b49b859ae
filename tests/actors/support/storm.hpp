// One seeded run of the real actors through faults, with every promise checked on the way.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sjp::test {

struct StormReport {
  /// The first promise that was broken, or nothing.
  std::string breach;
  /// How often each fault struck, and each kind of change was made.
  std::map<std::string, std::int64_t> tally;
  /// The journal's changes and notices, a line each.
  std::string story;
};

[[nodiscard]] StormReport run_storm(std::uint64_t seed);

}  // namespace sjp::test
