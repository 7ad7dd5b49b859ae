// Reading a live cluster through Slurm's own commands, found on the PATH. All calls are read-only.
#pragma once

#include <functional>

#include "model/study/trace.hpp"

namespace sjp {

/// From `since` until before `until`.
struct Period {
  Time since = 0;
  Time until = 0;
};

/// Told after each window how many are done, and of how many.
using OnWindow = std::function<void(std::int64_t done, std::int64_t total)>;

/// What a command prints, in UTC and whatever the user's own settings of Slurm's formats.
[[nodiscard]] std::string slurm_output(const Names& arguments);

/// The jobs submitted in a period, asked of `sacct` a day at a time to spare slurmdbd.
class AccountingWindows {
 public:
  AccountingWindows(Period period, OnWindow on_window);

  /// The header, and then each window's rows that no earlier one had; nothing at the end.
  [[nodiscard]] std::optional<std::string> next();

 private:
  [[nodiscard]] std::string new_rows(std::string_view output);

  Period period_;
  OnWindow on_window_;
  std::int64_t windows_;
  std::int64_t done_ = -1;
  /// The jobs of the last window, sorted. sacct shows a job in each that it waits or runs in.
  Names seen_;
};

[[nodiscard]] Trace read_accounting(Period period, const OnWindow& on_window = {});

}  // namespace sjp
