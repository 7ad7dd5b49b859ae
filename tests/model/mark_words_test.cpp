// What a job's owner reads in `scontrol show job`.
#include <boost/test/unit_test.hpp>

#include "model/slurm/mark_words.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

BOOST_AUTO_TEST_SUITE(mark_words)

BOOST_AUTO_TEST_CASE(a_mark_says_where_and_when_and_keeps_up_with_each_change) {
  Rack rack;
  rack.settings.policy.score = "phi";
  rack.add_node("n1", 16, 64 * gb, {"a"});
  rack.add_node("n2", 16, 512 * gb, {"a"});
  BOOST_TEST(rack.job(rack.submit(ask(1, 32 * gb))).detail->mark.says.empty());

  rack.settings.general.mark_in_words = true;
  const JobId id = rack.submit(ask(1, 32 * gb));
  const Mark pinned = rack.job(id).detail->mark;
  BOOST_TEST(pinned.says ==
             "sjp chose " + pinned.pin +
                 ", where this job wastes least. That had room, so it should start at once.");
  BOOST_TEST(rack.request_of(id).admin_comment.ends_with(";says=" + pinned.says));

  rack.now += 2 * rack.settings.pin.release_after_s;
  BOOST_TEST(rack.apply(rack.release_pins()) > 0U);
  BOOST_TEST(rack.job(id).detail->mark.says.starts_with("sjp lets this job run in "));

  Request wide = ask(1, gb);
  wide.min_nodes = 2;
  BOOST_TEST(rack.job(rack.submit(wide)).detail->mark.says.starts_with("The site's own rule"));
}

BOOST_AUTO_TEST_SUITE_END()
