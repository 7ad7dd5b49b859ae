#include <boost/test/unit_test.hpp>
#include <random>

#include "sim/lab/forecast/past_errors.hpp"

using namespace sjp;

namespace {

Guess guess_at(Time at, Seconds wait_s) { return {at, wait_s, wait_s, wait_s}; }

/// Of one user's jobs of one size, each with its start and run time. A run time of zero still runs.
RunChances chances_after(std::initializer_list<std::pair<Time, Seconds>> runs, Time now) {
  Trace trace = {.labels = {"", "ann"}};
  for (const auto& [start_at, run_s] : runs) {
    trace.jobs.push_back({.recorded_start_at = start_at,
                          .run_s = run_s,
                          .limit_s = day_s,
                          .asked = {1},
                          .user = 1,
                          .is_running = run_s == 0});
  }
  return RunHistory(trace).chances({user_key("ann"), day_s, 1}, now);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(forecast)

BOOST_AUTO_TEST_CASE(a_job_runs_as_long_as_its_users_like_jobs_that_got_as_old) {
  const RunChances chances = chances_after({{0, 100}, {10, 5000}, {20, 100}, {30, 100}}, 10'000);
  BOOST_TEST(chances.run_s(-1, 0.5) == 100);
  BOOST_TEST(chances.run_s(200, 0.5) == 5000);
  BOOST_TEST(chances.run_s(6000, 0.5) > 6000);
  BOOST_TEST(chances.run_s(6000, 0.99) == day_s);
}

BOOST_AUTO_TEST_CASE(jobs_that_still_run_outweigh_the_few_that_failed_at_once) {
  BOOST_TEST(chances_after({{0, 5}, {0, 0}, {0, 0}, {0, 0}}, 1000).run_s(-1, 0.5) > 1000);
}

BOOST_AUTO_TEST_CASE(an_end_that_is_still_to_come_is_not_known) {
  BOOST_TEST(chances_after({{0, 1500}}, 1000).run_s(-1, 0.5) ==
             chances_after({{0, 9000}, {1000, 7}}, 1000).run_s(-1, 0.5));
}

BOOST_AUTO_TEST_CASE(the_range_learns_any_spread_and_the_likely_start_any_bias) {
  for (const double spread : {0.2, 1.0}) {
    std::mt19937 random(1);
    std::lognormal_distribution<double> factor(std::log(3), spread);
    PastErrors errors;
    int within = 0;
    constexpr int tested = 400;
    StartForecast last;
    Time now = 0;
    for (int job = -tested; job < tested; ++job, now += 2 * hour_s) {
      const Time start_at = now + std::llround(hour_s * factor(random));
      if (job >= 0) last = errors.forecast(guess_at(now, hour_s));
      within += last.early_at <= start_at && start_at <= last.late_at ? 1 : 0;
      errors.add(guess_at(now, hour_s), start_at, true);
    }
    BOOST_TEST(std::abs((1.0 * within / tested) - 0.8) < 0.06,
               "spread " << spread << ": " << within);
    BOOST_TEST(std::abs(std::log(static_cast<double>(last.likely_at - now + (2 * hour_s)) /
                                 (3 * hour_s))) < 0.2);
  }
}

BOOST_AUTO_TEST_CASE(a_start_that_is_still_to_come_is_not_known) {
  PastErrors soon;
  PastErrors late;
  for (Time at = 0; at < 1000; at += 100) {
    soon.add(guess_at(at, hour_s), 5000, true);
    late.add(guess_at(at, hour_s), 500'000, true);
  }
  BOOST_CHECK(soon.forecast(guess_at(5000, hour_s)) == late.forecast(guess_at(5000, hour_s)));
  BOOST_TEST(soon.forecast(guess_at(day_s, hour_s)).likely_at <
             late.forecast(guess_at(day_s, hour_s)).likely_at);
}

BOOST_AUTO_TEST_SUITE_END()
