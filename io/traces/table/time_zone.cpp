#include "io/traces/table/time_zone.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

Seconds offset_at(Time time) {
  std::tm local{};
  const std::time_t at = time;
  return localtime_r(&at, &local) != nullptr ? local.tm_gmtoff : 0;
}

/// Seconds since the epoch, or a time of day with `Z`, `UTC` or an offset after it.
bool has_own_zone(std::string_view stamp) {
  const std::size_t colon = stamp.find(':');
  if (colon != npos) return stamp.find_first_of("+-ZUGzug", colon) != npos;
  return stamp.size() >= 9 && stamp.substr(0, 9).find_first_not_of("0123456789") == npos;
}

/// The C library takes any other name for UTC without a word.
bool is_known(std::string name) {
  if (name.starts_with(':')) name.erase(0, 1);
  const char* const folder = std::getenv("TZDIR");
  std::error_code unreadable;
  const bool is_rule = name.find_first_of("0123456789") < name.find('/');
  return is_rule ||
         std::filesystem::is_regular_file(
             std::filesystem::path(folder != nullptr ? folder : "/usr/share/zoneinfo") / name,
             unreadable);
}

}  // namespace

TimeZone::TimeZone(const std::string& name)
    : is_utc_(name.empty() || name == "UTC" || name == "GMT") {
  if (is_utc_) return;
  if (!is_known(name)) {
    throw Error("the time zone " + quoted_text(name) +
                " is not known here: give --timezone a name such as Europe/Berlin, or UTC");
  }
  setenv("TZ", name.c_str(), 1);
  tzset();
}

TimeZone::Readings TimeZone::read(std::string_view stamp, Time as_utc) const {
  if (is_utc_ || has_own_zone(stamp)) return {as_utc, as_utc};
  const Time by_old_clock = as_utc - offset_at(as_utc - day_s);
  const Time by_new_clock = as_utc - offset_at(as_utc + day_s);
  const auto shows_it = [as_utc](Time time) { return time + offset_at(time) == as_utc; };
  if (by_old_clock == by_new_clock || !shows_it(by_new_clock)) return {by_old_clock, by_old_clock};
  return {shows_it(by_old_clock) ? by_old_clock : by_new_clock, by_new_clock};
}

}  // namespace sjp
