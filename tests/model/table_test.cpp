// Free space and the table.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "model/placement/buckets.hpp"
#include "model/placement/submit_placer.hpp"
#include "model/room/usable_cpus.hpp"
#include "model/util/strings.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// Two partitions of one node each, so that an answer tells which nodes have room.
Rack two_nodes() {
  Rack rack;
  rack.add_node("n1", 16, 64 * gb, {"a"});
  rack.add_node("n2", 16, 64 * gb, {"b"});
  rack.settings.pin.enabled = false;
  rack.settings.policy.tolerance = 100;
  return rack;
}

/// In one partition: a job of 4 GB a CPU suits `snug`, and `roomy` is always a second candidate.
Rack snug_and_roomy() {
  Rack rack;
  rack.add_node("snug", 16, 64 * gb, {"a"});
  rack.add_node("roomy", 4000, 400'000 * gb, {"a"});
  return rack;
}

Request lasting(Seconds limit_s, Request request) {
  request.time_limit_s = limit_s;
  return request;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(table)

BOOST_AUTO_TEST_CASE(usable_space_rule_phi_weighs_what_each_kind_of_job_could_use) {
  const DemandMix demand = {{1000, 0.5}, {4000, 0.5}};
  // 0.5 x min(8, 16) + 0.5 x min(8, 4) = 6.
  BOOST_TEST(phi(demand, {.cpus = 8, .mem_mb = 16000}) == 6);
  BOOST_TEST(phi(demand, {.cpus = -2, .mem_mb = 16000}) == 0);

  Rack rack;
  rack.add_node("n1", 8, 16000, {"a"});
  rack.settings.policy.demand = demand;
  // Afterwards 0.5 x min(7, 4) + 0.5 x min(7, 1) = 2.5, so the loss is 3.5.
  const BucketRow row = row_for_shape(rack.table(), {.cpus = 1, .mem_mb = 12000});
  BOOST_TEST(*row.costs[0] == 3.5, boost::test_tools::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(capacity_rule_a_node_out_of_service_has_no_room_but_is_big_enough) {
  Rack rack = two_nodes();
  rack.state_of("n1").condition = NodeCondition::unavailable;
  BOOST_TEST(rack.answer(ask(1, gb)) == "b");
  rack.run("n2", ask(16, gb));
  BOOST_TEST(rack.answer(ask(1, gb)) == "no room");
  rack.settings.policy.always_place = true;
  BOOST_TEST(rack.answer(ask(1, gb)) == "a,b");
}

BOOST_AUTO_TEST_CASE(capacity_rule_a_sleeping_node_has_room_but_a_pin_prefers_one_that_is_up) {
  Rack rack;
  rack.add_node("snug", 16, 64 * gb, {"a"});
  rack.add_node("middling", 16, 128 * gb, {"a"});
  rack.add_node("roomy", 16, 512 * gb, {"a"});
  rack.state_of("snug").condition = NodeCondition::asleep;
  BOOST_TEST(rack.answer(ask(1, 4 * gb)) == "a@middling");
  for (NodeState& state : rack.states) state.condition = NodeCondition::asleep;
  BOOST_TEST(rack.answer(ask(1, 4 * gb)) == "a@snug");
}

BOOST_AUTO_TEST_CASE(reservations_rule_a_reservation_in_force_holds_what_its_jobs_do_not) {
  Rack rack = two_nodes();
  rack.reservations = {{.name = "r", .end_at = rack.now + 60, .parts = {{.node = 0, .cpus = 4}}}};
  // A quarter of the CPUs, and so a quarter of the memory.
  BOOST_TEST((rack.table().load->room.free(0) == Tres{.cpus = 12, .mem_mb = 48 * gb}));
  // Its job's 3 CPUs lie within the 4; its 20 GB pass the 16 by 4.
  Request inside = ask(3, 20 * gb);
  inside.reservation = "r";
  rack.run("n1", inside);
  BOOST_TEST((rack.table().load->room.free(0) == Tres{.cpus = 12, .mem_mb = 44 * gb}));
  BOOST_TEST(table_changes_at(rack.snapshot()) == rack.now + 60);
  rack.now += 60;
  BOOST_TEST(rack.table().load->room.cpus[0] == 13);
}

BOOST_AUTO_TEST_CASE(reservations_rule_a_reservation_to_come_bars_jobs_that_would_still_run) {
  Rack rack = two_nodes();
  rack.reservations = {{.start_at = rack.now + hour_s, .parts = {{.node = 0, .cpus = 16}}}};
  BOOST_TEST(rack.answer(lasting(hour_s, ask(1, gb))) == "a,b");
  BOOST_TEST(rack.answer(lasting(hour_s + 1, ask(1, gb))) == "b");
  BOOST_TEST(rack.answer(lasting(unlimited, ask(1, gb))) == "b");
}

BOOST_AUTO_TEST_CASE(claims_rule_a_pending_job_tied_to_a_node_is_charged_to_it) {
  Rack rack = two_nodes();
  Request tied = ask(10, 4 * gb);
  tied.nodelist = {"n1"};
  rack.enqueue(tied);
  rack.enqueue(ask(5, gb));
  BOOST_TEST((rack.table().load->room.free(0) == Tres{.cpus = 6, .mem_mb = 60 * gb}));
}

BOOST_AUTO_TEST_CASE(claims_rule_a_burst_never_shares_one_gap_and_its_claims_expire) {
  Rack rack = snug_and_roomy();
  Placer placer;
  const auto pins_to_snug = [&] {
    placer.set_table(rack.table());
    int pins = 0;
    for (int job = 0; job < 200; ++job) {
      pins += placer.place(ask(4, 16 * gb), rack.now).pin == "snug" ? 1 : 0;
    }
    return pins;
  };
  // 16 CPUs hold four jobs of 4.
  BOOST_TEST(pins_to_snug() == 4);
  // A queue read in the same second may have missed them.
  BOOST_TEST(pins_to_snug() == 0);
  // A later one shows that they were phantoms.
  rack.now += 1;
  BOOST_TEST(pins_to_snug() == 4);
}

BOOST_AUTO_TEST_CASE(backfill_plans_rule_a_planned_node_is_room_only_until_the_plan) {
  Rack rack = two_nodes();
  rack.queue.plans = {{.node = 0, .priority = 50, .start_at = rack.now + 600}};
  BOOST_TEST(rack.answer(lasting(600, ask(1, gb))) == "a,b");
  BOOST_TEST(rack.answer(lasting(601, ask(1, gb))) == "b");
}

BOOST_AUTO_TEST_CASE(buckets_rule_buckets_and_their_typical_jobs) {
  const BucketSettings buckets;
  BOOST_TEST(bucket_of(buckets.mem_per_cpu, 1023) == 0U);
  BOOST_TEST(bucket_of(buckets.mem_per_cpu, 1024) == 1U);
  // Half of 1 CPU is raised to 1; half of 1024 MB.
  BOOST_TEST((typical_job(buckets, 0, 0) == Tres{.cpus = 1, .mem_mb = 512}));
  // sqrt(4 x 8) = 5.66, down to 5; 5 x sqrt(1024 x 2048) = 7241.
  BOOST_TEST((typical_job(buckets, 1, 2) == Tres{.cpus = 5, .mem_mb = 7241}));
  // 1.5 x 128 = 192; 192 x 1.5 x 24576.
  BOOST_TEST((typical_job(buckets, 7, 7) == Tres{.cpus = 192, .mem_mb = 7077888}));
  BOOST_TEST(bucket_rows(Rack::slim_fat().table()).size() == 64U);
}

BOOST_AUTO_TEST_CASE(buckets_rule_the_worked_table) {
  struct Case {
    Tres job;
    std::vector<double> costs;
    std::string allowed;
  };
  const std::vector<Case> cases = {
      {{.cpus = 1, .mem_mb = 32768}, {2.02, 2.02, 1.20, 1.20}, "fat1,fat2"},
      {{.cpus = 1, .mem_mb = 4096}, {0.69, 0.68, 0.81, 0.81}, "slim1,slim2,fat1,fat2"},
      {{.cpus = 8, .mem_mb = 8192}, {4.38, 2.86, 6.11, 6.11}, "slim1,slim2"},
      {{.cpus = 4, .mem_mb = 204800}, {11.5, 11.5, 8.26, 5.83}, "fat2"}};
  const Table table = Rack::slim_fat().table();
  for (const Case& one : cases) {
    const BucketRow row = row_for_shape(table, one.job);
    BOOST_TEST(join(row.allowed) == one.allowed);
    for (std::size_t index = 0; index < one.costs.size(); ++index) {
      const int decimals = one.costs[index] > 10 ? 1 : 2;
      BOOST_TEST(fmt::format("{:.{}f}", *row.costs[index], decimals) ==
                 fmt::format("{:.{}f}", one.costs[index], decimals));
    }
  }
}

BOOST_AUTO_TEST_CASE(buckets_rule_without_room_all_that_are_big_enough) {
  Rack rack = Rack::slim_fat();
  for (const Node& node : rack.cluster.nodes) rack.run(node.name, ask(node.capacity.cpus, gb));
  const BucketRow row = row_for_shape(rack.table(), {.cpus = 270, .mem_mb = gb});
  BOOST_TEST(join(row.allowed) == "slim1,fat1");
}

BOOST_AUTO_TEST_CASE(stale_table_rule_age_counts_from_the_reads) {
  const Rack rack = two_nodes();
  Table table = rack.table();
  BOOST_TEST(place(table, ask(1, gb), rack.now + 10).placed());
  BOOST_TEST(place(table, ask(1, gb), rack.now + 11).note == "stale");
  BOOST_TEST(place(table, ask(1, gb), rack.now - 11).note == "stale");
  table.nodes_read_at += 300;
  BOOST_TEST(place(table, ask(1, gb), rack.now + 300).placed());
  BOOST_TEST(place(table, ask(1, gb), rack.now + 301).note == "stale");
}

BOOST_AUTO_TEST_CASE(the_version_changes_only_with_the_contents) {
  Rack rack = two_nodes();
  const Table first = rack.table();
  rack.now += 5;
  const Table same = build_table(rack.snapshot(), rack.settings, first);
  BOOST_TEST((same.version == first.version && same.site == first.site && same.load == first.load));
  BOOST_TEST(same.nodes_read_at == rack.now);
  rack.run("n1", ask(1, gb));
  BOOST_TEST(build_table(rack.snapshot(), rack.settings, same).version == first.version + 1);
}

BOOST_AUTO_TEST_CASE(topology_settings_decide_what_is_managed) {
  Rack rack = two_nodes();
  rack.add_node("i1", 16, 64 * gb, {"interactive"});
  rack.add_node("g1", 16, 64 * gb, {"gpu"}).capacity.gpus = 2;
  BOOST_TEST(rack.answer(ask(1, gb)) == "a,b");
  rack.settings.topology = {.exclude_partitions = {"b"}, .exclude_interactive = false};
  BOOST_TEST(rack.answer(ask(1, gb)) == "a,interactive");
  rack.settings.topology = {.batch_partitions = {"b", "gpu"}, .exclude_gpu_nodes = false};
  BOOST_TEST(rack.answer(ask(1, gb)) == "b,gpu");
}

BOOST_AUTO_TEST_SUITE_END()
