#include "model/util/time_format.hpp"

#include <array>
#include <chrono>
#include <utility>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Takes pieces off the front of a text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Up to `max_digits` digits, or -1 if none is next.
  int number(std::size_t max_digits) {
    std::size_t count = 0;
    int value = 0;
    for (; count < max_digits && digit_at(count); ++count) value = value * 10 + rest_[count] - '0';
    rest_.remove_prefix(count);
    return count == 0 ? -1 : value;
  }

  bool take(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take(std::string_view word) {
    if (!equal_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void skip_fraction() {
    if (!digit_at(1) || !(take('.') || take(','))) return;
    while (digit_at(0)) rest_.remove_prefix(1);
  }

 private:
  [[nodiscard]] bool digit_at(std::size_t index) const {
    return index < rest_.size() && rest_[index] >= '0' && rest_[index] <= '9';
  }

  std::string_view rest_;
};

/// How far the zone is ahead of UTC.
std::optional<Seconds> parse_zone(std::string_view text) {
  Scanner scanner(trim(text));
  if (!scanner.take("Z") && !scanner.take("UTC")) scanner.take("GMT");
  if (scanner.rest().empty()) return 0;
  const bool behind = scanner.take('-');
  if (!behind && !scanner.take('+')) return std::nullopt;
  const int hours = scanner.number(2);
  scanner.take(':');
  const int minutes = scanner.rest().empty() ? 0 : scanner.number(2);
  if (hours < 0 || hours > 14 || minutes < 0 || minutes > 59 || !scanner.rest().empty()) {
    return std::nullopt;
  }
  return (behind ? -1 : 1) * (hours * hour_s + minutes * minute_s);
}

std::string two_digits(std::int64_t number) {
  return (number < 10 ? "0" : "") + std::to_string(number);
}

std::string clock_text(Seconds of_day_s) {
  return two_digits(of_day_s / hour_s) + ":" + two_digits(of_day_s / minute_s % 60) + ":" +
         two_digits(of_day_s % minute_s);
}

std::optional<Seconds> parse_span(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, Seconds>, 5> units = {{{"seconds", 1},
                                                                          {"minutes", minute_s},
                                                                          {"hours", hour_s},
                                                                          {"days", day_s},
                                                                          {"weeks", 7 * day_s}}};
  Scanner scanner(text);
  scanner.take("now-");
  const int count = scanner.number(9);
  const std::string unit = lower_case(trim(scanner.rest()));
  for (const auto& [name, length_s] : units) {
    if (count >= 0 && !unit.empty() && name.starts_with(unit)) return count * length_s;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Seconds> parse_slurm_duration(std::string_view text) {
  constexpr std::size_t max_digits = 9;
  Scanner scanner(text);
  std::array<Seconds, 3> parts = {scanner.number(max_digits), 0, 0};
  if (parts[0] < 0) {
    const bool endless = text == "-1" || equal_ignoring_case(text, "UNLIMITED") ||
                         equal_ignoring_case(text, "INFINITE");
    return endless ? std::optional(unlimited) : std::nullopt;
  }
  const bool has_days = scanner.take('-');
  const Seconds days = has_days ? std::exchange(parts[0], scanner.number(max_digits)) : 0;
  std::size_t count = 1;
  while (count < parts.size() && scanner.take(':')) parts[count++] = scanner.number(max_digits);
  if (count == 3 || (count == 2 && !has_days)) scanner.skip_fraction();
  if (!scanner.rest().empty() || parts[0] < 0 || parts[1] < 0 || parts[2] < 0) return std::nullopt;
  if (!has_days && count < 3) return parts[0] * minute_s + parts[1];
  return days * day_s + parts[0] * hour_s + parts[1] * minute_s + parts[2];
}

std::string slurm_duration_text(Seconds length_s) {
  if (length_s >= unlimited) return "UNLIMITED";
  if (length_s < 0) return "INVALID";
  const std::string days = length_s < day_s ? "" : std::to_string(length_s / day_s) + "-";
  return days + clock_text(length_s % day_s);
}

std::optional<Time> start_of_day(int year, int month, int day) {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) {
    return std::nullopt;
  }
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * day_s;
}

std::optional<Seconds> parse_time_of_day(std::string_view text) {
  Scanner scanner(text);
  int hours = scanner.number(2);
  const int minutes = scanner.take(':') ? scanner.number(2) : -1;
  const int seconds = scanner.take(':') ? scanner.number(2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60) {
    return std::nullopt;
  }
  std::optional<Seconds> ahead_s = 0;
  if (!scanner.rest().empty()) {
    scanner.skip_fraction();
    scanner.take(' ');
    const bool afternoon = scanner.take("PM");
    if (afternoon || scanner.take("AM")) {
      if (hours > 12) return std::nullopt;
      hours = hours % 12 + (afternoon ? 12 : 0);
    }
    ahead_s = parse_zone(scanner.rest());
  }
  if (!ahead_s) return std::nullopt;
  return hours * hour_s + minutes * minute_s + seconds - *ahead_s;
}

std::optional<Time> parse_stamp(std::string_view text) {
  if (text.size() < 8) return std::nullopt;
  const char mark = text[4];
  if (mark != '-' && mark != '/' && mark != '.') {
    const auto epoch = parse_number<std::uint32_t>(text);
    return epoch && text.size() >= 9 ? std::optional<Time>(*epoch) : std::nullopt;
  }
  Scanner scanner(text);
  const int year = scanner.number(4);
  const int month = scanner.take(mark) ? scanner.number(2) : -1;
  const int day = scanner.take(mark) ? scanner.number(2) : -1;
  const auto midnight = start_of_day(year, month, day);
  if (!midnight || scanner.rest().empty()) return midnight;
  if (!scanner.take('T') && !scanner.take(' ') && !scanner.take('t')) return std::nullopt;
  const auto of_day_s = parse_time_of_day(scanner.rest());
  return of_day_s ? std::optional(*midnight + *of_day_s) : std::nullopt;
}

std::string stamp_text(Time at) {
  if (at >= never) return "Unknown";
  const auto day = std::chrono::floor<std::chrono::days>(std::chrono::seconds(at));
  const std::chrono::year_month_day date{std::chrono::sys_days(day)};
  return std::to_string(static_cast<int>(date.year())) + "-" +
         two_digits(static_cast<unsigned>(date.month())) + "-" +
         two_digits(static_cast<unsigned>(date.day())) + "T" + clock_text(at - day.count() * day_s);
}

Time parse_moment(std::string_view text, Time now) {
  if (equal_ignoring_case(text, "now")) return now;
  if (equal_ignoring_case(text, "today")) return now - now % day_s;
  if (equal_ignoring_case(text, "yesterday")) return now - now % day_s - day_s;
  if (const auto stamp = parse_stamp(text)) return *stamp;
  if (const auto span_s = parse_span(text)) return now - *span_s;
  throw UsageError(quoted_text(text) +
                   " is not a time: write 2024-03-01, 2024-03-01T12:00, or a span back such as 7d");
}

}  // namespace sjp
