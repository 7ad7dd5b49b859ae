#include "io/traces/sacct/dates.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp::sacct {
namespace {

constexpr std::string_view date_marks = "/.-, ";

struct DateParts {
  std::array<std::string_view, 3> parts;
  std::string_view rest;
};

DateParts split_date(std::string_view text) {
  DateParts date;
  for (std::string_view& part : date.parts) {
    text.remove_prefix(std::min(text.find_first_not_of(date_marks), text.size()));
    part = text.substr(0, text.find_first_of(&part == &date.parts.back() ? ", T" : date_marks));
    text.remove_prefix(part.size());
  }
  date.rest = text.substr(std::min(text.find_first_not_of(", T"), text.size()));
  return date;
}

/// Zero if the text is no month's English name.
int month_named(std::string_view text) {
  constexpr std::array<std::string_view, 12> names = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string start = lower_case(text);
  const auto* const found = std::ranges::find_if(
      names, [&](std::string_view name) { return start.size() >= 3 && name.starts_with(start); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

int number_of(std::string_view text) { return parse_number<int>(text).value_or(0); }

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
  const auto [parts, rest] = split_date(text);
  const bool has_year = (parts[2].size() == 2 || parts[2].size() == 4) && number_of(parts[2]) > 0;
  return has_year && parts[0].size() <= 2 && number_of(parts[0]) > 0 && number_of(parts[1]) > 0 &&
         text.find_first_of("/-") == parts[0].size();
}

DateOrder date_order_shown_by(std::string_view line) {
  constexpr std::size_t longest_date = 10;
  const auto in_date = [](char letter) { return letter >= '-' && letter <= ':'; };
  for (const auto* at = line.begin(); at != line.end();) {
    const auto* const begin = std::find_if(at, line.end(), in_date);
    at = std::find_if_not(begin, line.end(), in_date);
    const std::string_view word(begin, at);
    if (word.size() > longest_date || !needs_date_order(word)) continue;
    const auto [parts, rest] = split_date(word);
    if (number_of(parts[0]) > 12) return DateOrder::day_first;
    if (number_of(parts[1]) > 12) return DateOrder::month_first;
  }
  return DateOrder::unknown;
}

std::optional<Time> parse_local_stamp(std::string_view text, DateOrder order) {
  if (const auto at = parse_day_number(std::string(text))) return at;
  auto [parts, rest] = split_date(text);
  const bool month_first =
      month_named(parts[0]) > 0 || (order == DateOrder::month_first && needs_date_order(text));
  if (month_first) std::swap(parts[0], parts[1]);
  const int month = std::max(month_named(parts[1]), number_of(parts[1]));
  if (parts[2].size() != 2 && parts[2].size() != 4) return std::nullopt;
  const int year = number_of(parts[2]) + (parts[2].size() == 2 ? 2000 : 0);
  const auto midnight = start_of_day(year, month, number_of(parts[0]));
  const auto of_day_s = parse_time_of_day(rest);
  return midnight && of_day_s ? std::optional(*midnight + *of_day_s) : std::nullopt;
}

}  // namespace sjp::sacct
