// What this process may use of its host. On a login node or in a job, that is less than the host
// has.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sjp {

struct Allowance {
  /// By its affinity, and by the quotas of its control group and those above.
  std::size_t cpus = 1;
  /// The least of the host's memory, its groups' limits, and `ulimit -v` and `-d`.
  std::int64_t memory_bytes = 0;
  /// What it can still take: within those limits, and at most half of what the host has available.
  std::int64_t spare_bytes = 0;
};

/// `/proc` and `/sys` are read under `root`.
[[nodiscard]] Allowance allowance(const std::filesystem::path& root = "/");

}  // namespace sjp
