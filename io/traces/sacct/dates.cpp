#include "io/traces/sacct/dates.hpp"

#include <algorithm>
#include <cmath>

#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp::sacct {
namespace {

/// Any marks may part the day, the month and the year.
std::optional<Time> parse_local_day(std::string_view text, bool month_first) {
  std::string day = lower_case(text);
  std::ranges::replace_if(day, [](char mark) { return mark >= ',' && mark <= '/'; }, ' ');
  // As British spreadsheets shorten it.
  if (const std::size_t at = day.find("sept "); at != std::string::npos) day.erase(at + 3, 1);
  // `%y` would take a single digit for a year.
  if (day.size() < 2 || !parse_number<unsigned>(day.substr(day.size() - 2))) return std::nullopt;
  if (month_first) return parse_day(day, {"%m%n %d%n %y", "%m%n %d%n %Y"});
  return parse_day(day, {"%d%n %m%n %y", "%d%n %m%n %Y", "%d%n %b%n %y", "%d%n %b%n %Y",
                         "%b%n %d%n %y", "%b%n %d%n %Y"});
}

/// What stands before the time of day.
std::string_view day_of(std::string_view text) {
  return text.substr(0, text.find_last_not_of(", T", text.find_last_of(", T", text.find(':'))) + 1);
}

/// Like `1/2/24` or `01-02-2024`. With points, the day is always first.
bool has_either_order(std::string_view text) {
  return (text.find('/') <= 2 || text.find('-') <= 2) &&
         day_of(text).find_first_not_of("0123456789/.-, ") == std::string_view::npos;
}

std::optional<Time> parse_day_number(std::string text) {
  constexpr double days_before_1970 = 25569;
  constexpr std::size_t whole_digits = 5;
  std::ranges::replace(text, ',', '.');
  const auto days = text.find('.') == whole_digits ? parse_number<double>(text) : std::nullopt;
  // From 2000 to 2100.
  if (!days || *days < 36526 || *days > 73051) return std::nullopt;
  return std::llround((*days - days_before_1970) * day_s);
}

}  // namespace

bool needs_date_order(std::string_view text) {
  return has_either_order(text) &&
         (parse_local_day(day_of(text), false) || parse_local_day(day_of(text), true));
}

DateOrder date_order_shown_by(std::string_view line) {
  const auto in_date = [](char letter) { return letter >= '-' && letter <= ':'; };
  for (const auto* at = line.begin(); at != line.end();) {
    const auto* const begin = std::find_if(at, line.end(), in_date);
    at = std::find_if_not(begin, line.end(), in_date);
    const std::string_view word(begin, at);
    if (!has_either_order(word)) continue;
    const bool day_first = parse_local_day(word, false).has_value();
    if (day_first != parse_local_day(word, true).has_value())
      return day_first ? DateOrder::day_first : DateOrder::month_first;
  }
  return DateOrder::unknown;
}

std::optional<Time> parse_local_stamp(std::string_view text, DateOrder order) {
  if (const auto at = parse_day_number(std::string(text))) return at;
  const std::string_view day = day_of(text);
  const auto midnight =
      parse_local_day(day, order == DateOrder::month_first && has_either_order(day));
  const auto of_day_s =
      parse_time_of_day(text.substr(text.find_last_of(", T", text.find(':')) + 1));
  return midnight && of_day_s ? std::optional(*midnight + *of_day_s) : std::nullopt;
}

}  // namespace sjp::sacct
