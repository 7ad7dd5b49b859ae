// Host lists, durations and stamps.
#include <random>

#include "model/slurm/hostlist.hpp"
#include "model/util/format.hpp"
#include "model/util/time_format.hpp"
#include "tests/support/refusal.hpp"

using namespace sjp;

BOOST_AUTO_TEST_SUITE(notation)

BOOST_AUTO_TEST_CASE(ranges_keep_their_padding_and_multiply) {
  BOOST_TEST(join(expand_hostlist("n[08-10,3],login")) == "n08,n09,n10,n3,login");
  BOOST_TEST(join(expand_hostlist("n[9-10] m1")) == "n9,n10,m1");
  BOOST_TEST(join(expand_hostlist("r[1-2]n[1,3]-ib")) == "r1n1-ib,r1n3-ib,r2n1-ib,r2n3-ib");
  BOOST_TEST(expand_hostlist("").empty());
}

BOOST_AUTO_TEST_CASE(a_malformed_list_is_refused_by_cause) {
  SJP_REFUSES(expand_hostlist("n[1-3"), "a [ has no ]");
  SJP_REFUSES(expand_hostlist("n1]"), "a ] has no [");
  SJP_REFUSES(expand_hostlist("n[3-1]"), "runs backwards");
  SJP_REFUSES(expand_hostlist("n[a-c]"), "\"a-c\" is not a number");
  SJP_REFUSES(expand_hostlist("n[]"), "empty");
  BOOST_TEST(!try_expand_hostlist("n["));
}

BOOST_AUTO_TEST_CASE(a_list_is_bounded_before_it_is_expanded) {
  SJP_REFUSES(expand_hostlist("n[0-999999999999999999]"), "more than 1048576 names");
  SJP_REFUSES(expand_hostlist("a[1-9999]b[1-9999]"), "more than");
  SJP_REFUSES(expand_hostlist(std::string(256, 'n')), "longer than 255");
  BOOST_TEST(expand_hostlist("a[1-2],b", 3).size() == 3U);
  SJP_REFUSES(expand_hostlist("a[1-2],b,c", 3), "more than 3 names");
}

BOOST_AUTO_TEST_CASE(neighbours_fold_and_unfold_to_the_same) {
  BOOST_TEST(compress_hostlist({"n08", "n09", "n10", "n12", "m1", "login"}) ==
             "n[08-10,12],m1,login");
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    Names hosts;
    for (unsigned number = random() % 100; hosts.size() < 12; number += random() % 3) {
      hosts.push_back(Names{"n", "n0", "r1n", "n", "n"}[random() % 5] + std::to_string(number));
    }
    BOOST_TEST(expand_hostlist(compress_hostlist(hosts)) == hosts, "seed " << seed);
  }
}

BOOST_AUTO_TEST_CASE(each_form_of_duration_has_slurms_meaning) {
  const std::vector<std::pair<const char*, Seconds>> cases = {
      {"90", 90 * minute_s},   {"30:00", 30 * minute_s},  {"1:02:03", 3723},
      {"2-12", 60 * hour_s},   {"1-00:30", day_s + 1800}, {"1-00:00:01", day_s + 1},
      {"72:00:00", 3 * day_s}, {"00:15.057", 15},         {"Infinite", unlimited}};
  for (const auto& [text, length_s] : cases) {
    BOOST_TEST(parse_slurm_duration(text).value_or(-1) == length_s, text);
    BOOST_TEST(parse_slurm_duration(slurm_duration_text(length_s)).value_or(-1) == length_s);
  }
  for (const char* text : {"", "1:", "1:2:3:4", "1.5", "2h", "-5", "1-", "12345678901"}) {
    BOOST_TEST(!parse_slurm_duration(text), text);
  }
  BOOST_TEST(slurm_duration_text(60 * hour_s + 5) == "2-12:00:05");
}

BOOST_AUTO_TEST_CASE(stamps_are_utc_unless_they_name_a_zone) {
  constexpr Time leap_noon = 1709208000;
  for (const char* text : {"2024-02-29T12:00:00", "2024-02-29 12:00", "2024/02/29 12:00:00.25Z",
                           "2024-02-29T14:00:00+02:00", "2024-02-29 6:30 AM -0530", "1709208000"}) {
    BOOST_TEST(parse_stamp(text).value_or(0) == leap_noon, text);
  }
  BOOST_TEST(stamp_text(leap_noon) == "2024-02-29T12:00:00");
  for (const char* text : {"2023-02-29", "2024-13-01", "2024-02-29T24:00", "20240229", "Unknown",
                           "2024-02-29 12:00:", "2024-02-29 1x"}) {
    BOOST_TEST(!parse_stamp(text), text);
  }
}

BOOST_AUTO_TEST_CASE(a_moment_may_count_back_from_now) {
  constexpr Time now = 100 * day_s + 5;
  BOOST_TEST(parse_moment("7d", now) == now - 7 * day_s);
  BOOST_TEST(parse_moment("now-2hours", now) == now - 2 * hour_s);
  BOOST_TEST(parse_moment("yesterday", now) == 99 * day_s);
  BOOST_TEST(parse_moment("1970-01-03", now) == 2 * day_s);
  SJP_REFUSES_USAGE(parse_moment("3months", now), "\"3months\" is not a time");
}

BOOST_AUTO_TEST_CASE(messages_count_and_suggest) {
  BOOST_TEST(counted(1, "job") + ", " + counted(1234567, "job") == "1 job, 1,234,567 jobs");
  BOOST_TEST(grouped(-123) + grouped(-1234) == "-123-1,234");
  BOOST_TEST(shortest(100000) + " " + shortest(0.1) == "100000 0.1");
  BOOST_TEST(nearest_name("TOLERENCE", {"demand", "tolerance"}) == "tolerance");
}

BOOST_AUTO_TEST_SUITE_END()
