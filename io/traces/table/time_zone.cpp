#include "io/traces/table/time_zone.hpp"

#include <date/tz.h>
#include <filesystem>

// Under C++20, the ptz.h of date 3.0.1 cannot tell its own hh_mm_ss from that of std::chrono.
namespace Posix {
using date::hh_mm_ss;
}
#include <date/ptz.h>

#include "model/util/error.hpp"
#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

/// Seconds since the epoch, or a time of day with `Z`, `UTC` or an offset after it.
bool has_own_zone(std::string_view stamp) {
  const std::size_t colon = stamp.find(':');
  if (colon != npos) return stamp.find_first_of("+-ZUGzug", colon) != npos;
  return stamp.size() >= 9 && stamp.substr(0, 9).find_first_not_of("0123456789") == npos;
}

std::function<Seconds(Time)> offsets_in(const auto& zone) {
  return [zone](Time time) {
    return zone->get_info(date::sys_seconds(std::chrono::seconds(time))).offset.count();
  };
}

/// The C library gives a summer time without dates, as in `EST5EDT`, those of the United States.
std::string with_dates(const std::string& rule) {
  const std::size_t offset_at =
      rule.find_first_of("0123456789", rule.starts_with('<') ? rule.find('>') : 0);
  const bool has_summer = rule.find_first_not_of("0123456789:", offset_at) != npos;
  return has_summer && rule.find(',') == npos ? rule + ",M3.2.0,M11.1.0" : rule;
}

/// `TZ` holds a zone's name, the path of its file, or a rule such as `CET-1CEST,M3.5.0,M10.5.0/3`.
std::function<Seconds(Time)> offsets_of(std::string name) {
  if (name.starts_with(':')) name.erase(0, 1);
  if (name == "/etc/localtime") return offsets_in(date::current_zone());
  if (name.starts_with('/'))
    name = std::filesystem::relative(name, "/usr/share/zoneinfo").generic_string();
  if (name.starts_with("posix/")) name.erase(0, name.find('/') + 1);
  try {
    return offsets_in(date::locate_zone(name));
  } catch (const std::runtime_error&) {
    return offsets_in(Posix::time_zone(with_dates(name)));
  }
}

}  // namespace

TimeZone::TimeZone(const std::string& name) {
  if (name.empty() || name == "UTC" || name == "GMT") return;
  try {
    offset_at_ = offsets_of(name);
  } catch (const std::runtime_error&) {
    throw Error("the time zone " + quoted_text(name) +
                " is not known here: give --timezone a name such as Europe/Berlin, or UTC");
  }
}

TimeZone::Readings TimeZone::read(std::string_view stamp, Time as_utc) const {
  if (!offset_at_ || has_own_zone(stamp)) return {as_utc, as_utc};
  const Time by_old_clock = as_utc - offset_at_(as_utc - day_s);
  const Time by_new_clock = as_utc - offset_at_(as_utc + day_s);
  const auto shows_it = [&](Time time) { return time + offset_at_(time) == as_utc; };
  if (by_old_clock == by_new_clock || !shows_it(by_new_clock)) return {by_old_clock, by_old_clock};
  return {shows_it(by_old_clock) ? by_old_clock : by_new_clock, by_new_clock};
}

}  // namespace sjp
