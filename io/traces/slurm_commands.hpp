// Reading a live cluster through Slurm's own commands, found on the PATH. All calls are read-only.
#pragma once

#include <functional>

#include "model/study/trace.hpp"
#include "model/util/error.hpp"

namespace sjp {

/// Told after each window how many hours are done, and of how many.
using OnWindow = std::function<void(std::int64_t done, std::int64_t total)>;

/// Slurm keeps that from this user.
class AccessDenied : public Error {
 public:
  using Error::Error;
};

/// What a command prints, in UTC and whatever the user's own settings of Slurm's formats.
[[nodiscard]] std::string slurm_output(const Names& arguments);

/// Throws `UsageError` for one that is empty or still to come.
void check_period(Period period);

/// The jobs of a period, asked of `sacct` a day at a time at most, to spare slurmdbd. After a
/// window that was heavy or that failed, they are shorter.
class AccountingWindows {
 public:
  enum class Detail : std::uint8_t {
    /// The jobs submitted in the period.
    plain,
    /// Also those that came before it and were still there.
    present,
    /// The same jobs. The rows are those of
    /// `with_steps_folded`, with a salt that is not kept.
    full,
  };

  /// Without a cluster, it is this machine's.
  AccountingWindows(Period period, OnWindow on_window, Detail detail = Detail::plain,
                    std::string cluster = {});

  /// The header, and then each window's rows that no earlier one had; nothing at the end.
  [[nodiscard]] std::optional<std::string> next();

 private:
  [[nodiscard]] std::string ask_for_window();
  [[nodiscard]] std::string new_rows(std::string_view output);

  Period period_;
  OnWindow on_window_;
  Detail detail_;
  std::string salt_;
  std::string cluster_;
  bool has_header_ = false;
  Time done_until_ = 0;
  Seconds window_s_;
  /// slurmdbd has refused one of twice this length.
  Seconds longest_window_s_ = day_s;
  /// The jobs of the last window, sorted. sacct shows a job in each that it waits or runs in.
  Names seen_;
};

[[nodiscard]] Trace read_accounting(Period period, const OnWindow& on_window = {});

}  // namespace sjp
