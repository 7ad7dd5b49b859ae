// Reading a live cluster through Slurm's own commands, found on the PATH. All calls are read-only.
#pragma once

#include <functional>

#include "model/trace.hpp"

namespace sjp {

struct Period {
  Time since = 0;
  Time until = 0;
};

/// Told after each window how many are done, and of how many.
using OnWindow = std::function<void(std::int64_t done, std::int64_t total)>;

/// The jobs submitted in the period, asked of `sacct` a window at a time to spare slurmdbd.
[[nodiscard]] Trace read_accounting(Period period, const OnWindow& on_window = {});

}  // namespace sjp
