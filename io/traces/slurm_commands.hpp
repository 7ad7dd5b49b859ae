// Reading a live cluster through Slurm's own commands, found on the PATH. All calls are read-only.
#pragma once

#include <functional>

#include "model/study/trace.hpp"

namespace sjp {

/// Told after each window how many are done, and of how many.
using OnWindow = std::function<void(std::int64_t done, std::int64_t total)>;

/// What a command prints, in UTC and whatever the user's own settings of Slurm's formats.
[[nodiscard]] std::string slurm_output(const Names& arguments);

/// Throws `UsageError` for one that is empty or still to come.
void check_period(Period period);

/// The jobs of a period, asked of `sacct` a day at a time to spare slurmdbd.
class AccountingWindows {
 public:
  enum class Detail : std::uint8_t {
    /// The jobs submitted in the period.
    plain,
    /// Also those that came before it and were still there. Each has its steps' largest MaxRSS, and
    /// a hash of its name, which tells nothing of the name and differs from one capture to the
    /// next.
    full,
  };

  AccountingWindows(Period period, OnWindow on_window, Detail detail = Detail::plain);

  /// The header, and then each window's rows that no earlier one had; nothing at the end.
  [[nodiscard]] std::optional<std::string> next();
  /// Of a row in full detail.
  [[nodiscard]] static Time submission_in(std::string_view row);

 private:
  [[nodiscard]] std::string new_rows(std::string_view output);

  Period period_;
  OnWindow on_window_;
  Detail detail_;
  std::string salt_;
  std::int64_t windows_;
  std::int64_t done_ = -1;
  /// The jobs of the last window, sorted. sacct shows a job in each that it waits or runs in.
  Names seen_;
};

[[nodiscard]] Trace read_accounting(Period period, const OnWindow& on_window = {});

}  // namespace sjp
