#include "model/util/time_format.hpp"

// Months and AM or PM are in English, whatever the locale.
#define ONLY_C_LOCALE 1
#include <date/date.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <sstream>
#include <utility>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

using namespace std::chrono_literals;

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

using DateFields = date::fields<std::chrono::seconds>;

/// By the first format that fits the whole text.
std::optional<DateFields> parse_fields(std::string_view text, DateFormats formats) {
  std::istringstream stream{std::string(text)};
  for (const char* const format : formats) {
    DateFields fields;
    stream.clear();
    if (date::from_stream(stream.seekg(0), format, fields) && stream.peek() == EOF) return fields;
  }
  return std::nullopt;
}

std::optional<Seconds> parse_clock(std::string_view text, DateFormats formats) {
  const auto fields = parse_fields(text, formats);
  if (!fields) return std::nullopt;
  const auto& clock = fields->tod;
  const bool valid = clock.hours() < 24h && clock.minutes() < 60min && clock.seconds() <= 60s;
  return valid ? std::optional(clock.to_duration().count()) : std::nullopt;
}

/// How far the zone is ahead of UTC.
std::optional<Seconds> parse_zone(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_of("+-"));
  if (!name.empty() && name != "z" && name != "utc" && name != "gmt") return std::nullopt;
  if (name == text) return 0;
  const auto offset_s = parse_clock(text.substr(name.size() + 1), {"%R", "%H", "%H%M"});
  if (!offset_s || *offset_s >= 15 * hour_s) return std::nullopt;
  return text[name.size()] == '-' ? -*offset_s : *offset_s;
}

/// A trace holds millions of stamps in this one form, and a stream is too slow for so many.
std::optional<Time> parse_slurm_stamp(std::string_view text) {
  const auto fits = [](char letter, char wanted) {
    return wanted == '0' ? letter >= '0' && letter <= '9'
                         : letter == wanted || (wanted == 'T' && letter == ' ');
  };
  if (!std::ranges::equal(text, std::string_view("0000-00-00T00:00:00"), fits)) return std::nullopt;
  const auto pair = [text](std::size_t at) { return (text[at] - '0') * 10 + text[at + 1] - '0'; };
  const auto day = date::year(pair(0) * 100 + pair(2)) / pair(5) / pair(8);
  if (!day.ok() || pair(11) > 23 || pair(14) > 59 || pair(17) > 60) return std::nullopt;
  return date::sys_days(day).time_since_epoch().count() * day_s + pair(11) * hour_s +
         pair(14) * minute_s + pair(17);
}

std::string clock_text(Seconds of_day_s) {
  return fmt::format("{:02}:{:02}:{:02}", of_day_s / hour_s, of_day_s / minute_s % 60,
                     of_day_s % 60);
}

std::optional<Seconds> parse_span(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, Seconds>, 5> units = {{{"seconds", 1},
                                                                          {"minutes", minute_s},
                                                                          {"hours", hour_s},
                                                                          {"days", day_s},
                                                                          {"weeks", 7 * day_s}}};
  Scanner scanner(text.substr(equal_ignoring_case(text.substr(0, 4), "now-") ? 4 : 0));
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

std::optional<Time> parse_day(std::string_view text, DateFormats formats) {
  const auto fields = parse_fields(text, formats);
  if (!fields || !fields->ymd.ok()) return std::nullopt;
  return date::sys_days(fields->ymd).time_since_epoch().count() * day_s;
}

std::optional<Seconds> parse_time_of_day(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::size_t zone = std::min(lower.find_first_of("+-zug"), lower.size());
  std::string clock(trim(lower.substr(0, zone)));
  // A fraction is dropped, where the library would round it.
  if (const std::size_t point = clock.find_first_of(".,", clock.rfind(':')); point < clock.size())
    clock.erase(point, clock.find_first_not_of("0123456789", point + 1) - point);
  // The library reads a variable that it has not set, if it is asked for seconds and finds none.
  Scanner parts(clock);
  const bool has_seconds = parts.number(2) >= 0 && parts.take(':') && parts.number(2) >= 0 &&
                           parts.take(':') && parts.number(2) >= 0;
  const auto local_s = has_seconds ? parse_clock(clock, {"%T", "%I:%M:%S %p"})
                                   : parse_clock(clock, {"%R", "%I:%M %p"});
  const auto ahead_s = parse_zone(trim(lower.substr(zone)));
  return local_s && ahead_s ? std::optional(*local_s - *ahead_s) : std::nullopt;
}

std::optional<Time> parse_stamp(std::string_view text) {
  if (const auto at = parse_slurm_stamp(text)) return at;
  if (text.size() < 8 || !parse_number<unsigned>(text.substr(0, 4))) return std::nullopt;
  if (text[4] != '-' && text[4] != '/' && text[4] != '.')
    return text.size() >= 9 ? parse_number<std::uint32_t>(text) : std::nullopt;
  const std::string_view day = text.substr(0, text.find_first_of("Tt "));
  const auto midnight = parse_day(day, {"%F", "%Y/%m/%d", "%Y.%m.%d"});
  if (!midnight || day == text) return midnight;
  const auto of_day_s = parse_time_of_day(text.substr(day.size() + 1));
  return of_day_s ? std::optional(*midnight + *of_day_s) : std::nullopt;
}

std::string stamp_text(Time at) {
  if (at >= never) return "Unknown";
  const auto day = std::chrono::floor<std::chrono::days>(std::chrono::seconds(at));
  const std::chrono::year_month_day ymd{std::chrono::sys_days(day)};
  return fmt::format("{}-{:02}-{:02}T{}", int{ymd.year()}, unsigned{ymd.month()},
                     unsigned{ymd.day()}, clock_text(at - day.count() * day_s));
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
