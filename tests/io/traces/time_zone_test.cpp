#include "io/traces/table/time_zone.hpp"

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <ctime>

#include "model/util/error.hpp"

using namespace sjp;

namespace {

/// Over 2024, against the clock that the C library shows under `tz`.
int wrong_readings(const char* name, const char* tz) {
  constexpr Time start_of_2024 = 1704067200;
  unsetenv("TZ");
  const TimeZone zone(name);
  BOOST_TEST(!std::getenv("TZ"));
  setenv("TZ", tz, 1);
  tzset();
  int wrong = 0;
  for (std::time_t at = start_of_2024; at < start_of_2024 + (366 * day_s); at += hour_s / 2) {
    std::tm shown{};
    localtime_r(&at, &shown);
    const auto [early, late] = zone.read("2024-01-01T00:00:00", at + shown.tm_gmtoff);
    if (early != at && late != at) ++wrong;
  }
  unsetenv("TZ");
  tzset();
  return wrong;
}

}  // namespace

BOOST_AUTO_TEST_CASE(each_form_of_tz_reads_the_clock_as_the_c_library_shows_it) {
  for (const char* name :
       {"Europe/Berlin", ":America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "Etc/GMT+5",
        "Europe/Vatican", "/usr/share/zoneinfo/Europe/Dublin", ":/etc/localtime", "UTC0", "JST-9",
        "<+0330>-3:30", "CET-1CEST,M3.5.0,M10.5.0/3", "AEST-10AEDT,M10.1.0,M4.1.0/3"})
    BOOST_TEST(wrong_readings(name, name) == 0, name << " has wrong readings");
}

// glibc ends such a summer some hours early the first time that a process reads it.
BOOST_AUTO_TEST_CASE(a_summer_time_without_dates_has_those_of_the_united_states) {
  BOOST_TEST(wrong_readings("EST5EDT", "America/New_York") == 0);
  BOOST_TEST(wrong_readings("XST8XDT", "America/Los_Angeles") == 0);
}

BOOST_AUTO_TEST_CASE(a_zone_that_does_not_exist_is_refused) {
  for (const char* name : {"Europe/Berlim", "Europe", "CEST", "/absent", ":", "+02:00"})
    BOOST_CHECK_THROW(TimeZone{name}, Error);
}
