// How much of a workload sjp placed.
#pragma once

#include <map>
#include <string>

namespace sjp {

struct Covered {
  double jobs = 0;
  double cpu_hours = 0;
};

/// By the answer at submission: `placed`, or the reason for a decline.
using Coverage = std::map<std::string, Covered>;

}  // namespace sjp
