#include "model/daemon/conditional_update.hpp"

#include <boost/test/unit_test.hpp>

using namespace sjp;

BOOST_AUTO_TEST_SUITE(guard)

BOOST_AUTO_TEST_CASE(an_update_says_what_it_expects) {
  const JobChange change{
      .kind = ChangeKind::release,
      .before = {.partitions = {"a", "b"}, .qos = "low", .admin_comment = "5% sjp:pin=n1;v=2"},
      .after = {.admin_comment = "5% sjp:released=n1;v=2"}};
  const std::string sent = guarded_comment(change);
  BOOST_TEST(sent == "5% sjp:released=n1;v=2;expect=release|a,b|low|5%25 sjp%3Apin%3Dn1%3Bv%3D2");
  BOOST_TEST(guard_was_absent(sent));
  BOOST_TEST(without_expectation(sent) == change.after.admin_comment);
  BOOST_TEST(to_string(parse_comment(sent)) == change.after.admin_comment);
}

BOOST_AUTO_TEST_CASE(expectations_do_not_pile_up_without_a_guard) {
  JobChange change{.before = {.admin_comment = "sjp:placed=a"},
                   .after = {.admin_comment = "sjp:placed=a"}};
  const std::string first = guarded_comment(change);
  change.before.admin_comment = change.after.admin_comment = first;
  BOOST_TEST(guarded_comment(change) == first);
}

BOOST_AUTO_TEST_CASE(the_sites_text_is_no_expectation) {
  for (const char* text : {"", "sjp:placed=a", "a;expect=b sjp:placed=a", "a;expect=b;c=d"}) {
    BOOST_TEST(!guard_was_absent(text));
  }
}

BOOST_AUTO_TEST_SUITE_END()
