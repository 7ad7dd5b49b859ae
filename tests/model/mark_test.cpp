#include "model/slurm/admin_comment.hpp"

#include <boost/test/unit_test.hpp>

using namespace sjp;

BOOST_AUTO_TEST_SUITE(marks)

BOOST_AUTO_TEST_CASE(the_site_text_before_a_mark_is_kept) {
  Comment comment = parse_comment("billed to x sjp:pin=n1;from=a,b;v=7");
  BOOST_TEST(comment.site_text == "billed to x");
  BOOST_TEST(comment.mark.from == (Names{"a", "b"}));
  std::swap(comment.mark.pin, comment.mark.released);
  BOOST_TEST(to_string(comment) == "billed to x sjp:released=n1;from=a,b;v=7");
}

BOOST_AUTO_TEST_CASE(text_that_only_looks_like_a_mark_is_the_sites) {
  for (const char* text : {"", "sjp:", "ask sjp: why", "nosjp:pin=n1", "sjp:pin=n1;and more"}) {
    BOOST_TEST(parse_comment(text).mark.empty());
    BOOST_TEST(parse_comment(text).site_text == text);
  }
}

BOOST_AUTO_TEST_CASE(any_value_stays_one_value) {
  Comment comment{.site_text = "a;b=c sjp:pin=n9\n"};
  comment.mark.asked = {"x;pin=n1|%41\n sjp:pin=n2"};
  BOOST_TEST((parse_comment(to_string(comment)) == comment));
}

BOOST_AUTO_TEST_CASE(a_field_that_is_not_understood_is_kept_until_it_has_a_value_of_ours) {
  Comment comment = parse_comment("sjp:pin=n1;newer=x;at=soon;qos=a;eta=5");
  BOOST_TEST((!comment.mark.changed_at && !comment.mark.qos && !comment.mark.eta_s));
  BOOST_TEST(to_string(comment) == "sjp:pin=n1;newer=x;at=soon;qos=a;eta=5");
  comment.mark.changed_at = 7;
  BOOST_TEST(to_string(comment) == "sjp:pin=n1;at=7;newer=x;qos=a;eta=5");
}

BOOST_AUTO_TEST_CASE(what_an_absent_guard_leaves_is_dropped) {
  BOOST_TEST(to_string(parse_comment("sjp:placed=a;expect=x")) == "sjp:placed=a");
}

BOOST_AUTO_TEST_SUITE_END()
