#include "io/traces/sacct/dates.hpp"

#include <algorithm>
#include <cmath>

#include "model/util/strings.hpp"
#include "model/util/time_format.hpp"

namespace sjp::sacct {
namespace {

/// Any marks may part the day, the month and the year.
std::optional<Time> parse_local_day(std::string_view text, DateOrder order) {
  std::string day = lower_case(text);
  std::ranges::replace_if(day, [](char mark) { return mark >= ',' && mark <= '/'; }, ' ');
  // As British spreadsheets shorten it.
  if (const std::size_t at = day.find("sept "); at != std::string::npos) day.erase(at + 3, 1);
  // `%y` would take a single digit for a year.
  if (day.size() < 2 || !parse_number<unsigned>(day.substr(day.size() - 2))) return std::nullopt;
  if (order == DateOrder::year_first) return parse_day(day, {"%y%n %m%n %d"});
  if (order == DateOrder::month_first) return parse_day(day, {"%m%n %d%n %y", "%m%n %d%n %Y"});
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

std::vector<std::string_view> numeric_words(std::string_view line) {
  const auto in_date = [](char letter) { return letter >= '-' && letter <= ':'; };
  std::vector<std::string_view> words;
  for (const auto* at = line.begin(); at != line.end();) {
    const auto* const begin = std::find_if(at, line.end(), in_date);
    at = std::find_if_not(begin, line.end(), in_date);
    words.emplace_back(begin, at);
  }
  return words;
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
  return has_either_order(text) && (parse_local_day(day_of(text), DateOrder::day_first) ||
                                    parse_local_day(day_of(text), DateOrder::month_first));
}

DateOrder date_order_shown_by(std::string_view line) {
  for (const std::string_view word : numeric_words(line)) {
    if (!has_either_order(word)) continue;
    const bool day_first = parse_local_day(word, DateOrder::day_first).has_value();
    if (day_first != parse_local_day(word, DateOrder::month_first).has_value())
      return day_first ? DateOrder::day_first : DateOrder::month_first;
  }
  return DateOrder::unknown;
}

bool YearDoubt::arises(std::string_view text) {
  const std::string_view day = day_of(text);
  return day.size() == sizeof "24-03-05" - 1 && day[2] < '0' && day[5] == day[2];
}

bool YearDoubt::see(std::string_view line) {
  const auto widen = [](Period& span, std::optional<Time> day) {
    if (day) span = {std::min(span.since, *day), std::max(span.until, *day)};
  };
  for (const std::string_view word : numeric_words(line)) {
    if (word.find(':') != std::string_view::npos || !arises(word)) continue;
    const auto first = parse_local_day(word, DateOrder::year_first);
    const auto day_first = parse_local_day(word, DateOrder::day_first);
    is_refuted_ = is_refuted_ || !first;
    widen(if_first_, first);
    widen(if_last_, day_first ? day_first : parse_local_day(word, DateOrder::month_first));
  }
  return is_refuted_;
}

bool YearDoubt::stands() const {
  return !is_refuted_ && if_first_.until - if_first_.since < if_last_.until - if_last_.since;
}

std::optional<Time> parse_local_stamp(std::string_view text, DateOrder order) {
  if (const auto at = parse_day_number(std::string(text))) return at;
  const std::string_view day = day_of(text);
  const auto midnight = parse_local_day(
      day, has_either_order(day) || order == DateOrder::year_first ? order : DateOrder::day_first);
  const auto of_day_s =
      parse_time_of_day(text.substr(text.find_last_of(", T", text.find(':')) + 1));
  return midnight && of_day_s ? std::optional(*midnight + *of_day_s) : std::nullopt;
}

}  // namespace sjp::sacct
