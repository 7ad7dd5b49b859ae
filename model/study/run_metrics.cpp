#include "model/study/run_metrics.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {

std::string figure_text(double value, Unit unit) {
  if (unit == Unit::seconds) {
    // Whole minutes would hide a difference of a quarter between two such waits.
    const bool few_minutes = std::abs(value) >= 2 * minute_s && std::abs(value) < 10 * minute_s;
    return few_minutes ? fmt::format("{:.1f} min", value / minute_s) : duration_text(value);
  }
  if (unit == Unit::share) return fmt::format("{:.1f}%", 100 * value);
  return unit == Unit::ratio ? fmt::format("{:.2f}", value) : grouped(std::llround(value));
}

std::string_view to_string(Grouping grouping) {
  static constexpr std::array<std::string_view, all_groupings.size()> names = {
      "account", "partition", "width", "mem_per_cpu", "user", "qos", "day"};
  return names.at(static_cast<std::size_t>(grouping));
}

}  // namespace sjp
