// A table that is kept up from read to read, against one that is built afresh.
#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

BOOST_AUTO_TEST_CASE(a_table_that_is_kept_up_equals_a_new_one) {
  Rack rack;
  const Names nodes = {"n1", "n2", "n3"};
  for (const std::string& node : nodes) rack.add_node(node, 256, 1024 * gb, {"a"});
  rack.settings.pin.wait_for_room = rack.settings.pin.time_aware = true;
  rack.accounting.qos.push_back(
      {.name = "normal", .cpu_caps = {.per_user = 64, .per_account = 128}});
  std::mt19937 random(1);
  std::vector<JobId> running;
  Table kept;
  std::size_t most_uses = 0;
  for (int step = 0; step < 600; ++step) {
    rack.now += static_cast<Seconds>(random() % 2);
    if (step == 300) rack.reservations.push_back({.name = "r", .parts = {{0, 128}}});
    if (random() % 30 < running.size()) {
      std::swap(running[random() % running.size()], running.back());
      if (random() % 4 == 0) {
        rack.edit(running.back(), [](JobDetail& job) { *job.request.time_limit_s += minute_s; });
      } else {
        rack.finish(running.back());
        running.pop_back();
      }
    } else {
      Request request = ask(1 + static_cast<std::int32_t>(random() % 2), gb);
      request.uid += static_cast<std::uint32_t>(random() % 4);
      request.account = random() % 2 == 0 ? "physics" : "";
      request.qos = "normal";
      request.reservation = random() % 5 == 0 ? "r" : "";
      running.push_back(rack.run(nodes[random() % nodes.size()], request));
    }
    if (random() % 3 != 0) continue;
    const Snapshot snapshot = rack.snapshot();
    kept = build_table(snapshot, rack.settings, kept);
    BOOST_REQUIRE(*kept.load == *build_table(snapshot, rack.settings, {}).load);
    most_uses = std::max(most_uses, kept.load->cap_use.size());
  }
  // Four users and an account.
  BOOST_TEST(most_uses == 5U);
}
