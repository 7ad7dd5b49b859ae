#include "model/slurm/availability.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

using namespace sjp;

BOOST_AUTO_TEST_SUITE(timeline)

BOOST_AUTO_TEST_CASE(a_need_waits_for_a_gap_that_is_long_enough) {
  // 2 CPUs until 200, 8 until 300, 2 until 400, then 8.
  Availability line(100, {.cpus = 2});
  line.give(200, {.cpus = 6});
  line.take(300, 400, {.cpus = 6});
  BOOST_TEST(line.earliest({.cpus = 2}, unlimited, never) == 100);
  BOOST_TEST(line.earliest({.cpus = 3}, 100, never) == 200);
  BOOST_TEST(line.earliest({.cpus = 3}, 101, never) == 400);
  BOOST_TEST(line.earliest({.cpus = 3}, 101, 399) == never);
  BOOST_TEST(line.earliest({.cpus = 9}, 1, never) == never);
}

BOOST_AUTO_TEST_CASE(what_is_overdue_is_not_free_yet_and_what_has_no_limit_never_is) {
  Availability line(100, {});
  line.give(50, {.cpus = 1});
  line.give(never, {.cpus = 1});
  BOOST_TEST(line.earliest({.cpus = 1}, 10, never) == 101);
  BOOST_TEST(line.earliest({.cpus = 2}, 10, never) == never);
}

BOOST_AUTO_TEST_CASE(it_agrees_with_a_table_of_seconds) {
  constexpr Time horizon = 80;
  for (std::uint32_t seed = 1; seed <= 200; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](std::uint32_t bound) {
      return static_cast<std::int32_t>(random() % bound);
    };
    const Tres all{.cpus = 8, .mem_mb = 8};
    Availability line(0, all);
    std::vector<Tres> seconds(horizon, all);
    for (int job = 0; job < 12; ++job) {
      const Tres need{.cpus = 1 + below(6), .mem_mb = 1 + below(6)};
      const Seconds length_s = 1 + below(6);
      const auto stay = [&](Time from) {
        return std::span(seconds).subspan(static_cast<std::size_t>(from),
                                          static_cast<std::size_t>(length_s));
      };
      const auto covers = [&](const Tres& free) { return free.covers(need); };
      Time expected = 0;
      while (!std::ranges::all_of(stay(expected), covers)) ++expected;

      BOOST_REQUIRE(line.earliest(need, length_s, never) == expected);
      line.take(expected, expected + length_s, need);
      for (Tres& free : stay(expected)) free -= need;
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
