// The cluster of machines/restricted.conf, with its QOS and associations, the hook and sjpd.
#pragma once

#include <array>

#include "tests/live/support/cluster.hpp"

namespace sjp::live {

inline constexpr std::array<const char*, 3> enforcements = {"NO", "ANY", "ALL"};

/// A job named `plain` goes past the hook. alice and carol may use the QOS `high`, and bob has an
/// association of his own in `open`. Each has reached the limit on submissions to `cap`, so that
/// whether a job is accepted never depends on the jobs before it.
class RestrictedCluster {
 public:
  explicit RestrictedCluster(const std::string& enforce_part_limits);

 private:
  Cluster cluster_;
};

}  // namespace sjp::live
