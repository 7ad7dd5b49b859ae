// Dates as a spreadsheet rewrites them.
#pragma once

#include <optional>
#include <string_view>

#include "model/slurm/tres.hpp"

namespace sjp::sacct {

enum class DateOrder : std::uint8_t { unknown, day_first, month_first, year_first };

/// The text begins with a date such as `1/2/2024`, which countries read differently.
[[nodiscard]] bool needs_date_order(std::string_view text);

/// What the first such date in a line that can be read only one way shows.
[[nodiscard]] DateOrder date_order_shown_by(std::string_view line);

/// Dates such as `24-03-05` may have the year first or last. Read the wrong way, days become years.
class YearDoubt {
 public:
  [[nodiscard]] static bool arises(std::string_view text);

  /// Takes in the dates of a line. Returns whether one has shown that the year is last.
  bool see(std::string_view line);
  /// With the year first, the dates seen are valid and lie closer together.
  [[nodiscard]] bool stands() const;

 private:
  bool is_refuted_ = false;
  Period if_first_ = {never, -never};
  Period if_last_ = {never, -never};
};

/// `1/2/2024`, `01.02.24`, `2-Jan-2024` or `Jan 2, 2024`, then a time of day; or `45352.5`, the
/// days since the end of 1899 that a cell holds.
[[nodiscard]] std::optional<Time> parse_local_stamp(std::string_view text, DateOrder order);

}  // namespace sjp::sacct
