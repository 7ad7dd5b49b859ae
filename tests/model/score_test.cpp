// The scoring rules other than phi, and GPUs as a third resource.
#include "model/placement/score/score.hpp"

#include <boost/test/unit_test.hpp>

#include "model/room/job_mix.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// The loss of a job of 4 CPUs, 8000 MB and an hour on a node of 16 CPUs and 64000 MB, at a site
/// whose demand is half jobs of 8 CPUs and half jobs of 2, all with 2000 MB a CPU.
double loss(const std::string& rule, double free_cpus, double free_mb, Seconds busy_s = hour_s) {
  const PolicySettings policy{.score = rule, .demand_median = 4000};
  const Load load{
      .room = {.busy_until = {busy_s}},
      .shapes = {{{.cpus = 8, .mem_mb = 16000}, 0.5}, {{.cpus = 2, .mem_mb = 4000}, 0.5}}};
  const FreeColumns spots{{.cpus = 16, .mem_mb = 64000}, {0}, {free_cpus}, {free_mb}, {0}};
  std::vector<double> losses;
  score({policy, load, load.room, 0, {.cpus = 4, .mem_mb = 8000}, hour_s}, spots, losses);
  return losses.at(0);
}

Rack two_gpu_nodes() {
  Rack rack;
  rack.settings.policy.gpus = true;
  rack.add_node("a", 16, 256 * gb, {"gpu"}).capacity.gpus = 8;
  rack.add_node("b", 32, 256 * gb, {"gpu"}).capacity.gpus = 8;
  return rack;
}

Request with_gpu(Request request) {
  request.gpus = 1;
  return request;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scoring, *boost::unit_test::tolerance(1e-9))

BOOST_AUTO_TEST_CASE(no_rule_finds_room_where_there_is_none) {
  for (const std::string& rule : score_names()) {
    BOOST_TEST((loss(rule, 3, 64000) == no_room_loss && loss(rule, 16, 7999) == no_room_loss));
    BOOST_TEST((loss(rule, 4, 8000) < no_room_loss));
  }
}

BOOST_AUTO_TEST_CASE(best_fit_counts_what_is_left) {
  // (6 CPUs + 16000 / 4000) / 2.
  BOOST_TEST(loss("best-fit", 10, 24000) == 5.0);
}

BOOST_AUTO_TEST_CASE(alignment_is_the_dot_product_of_the_shares) {
  // -16 x (4/16 x 8/16 + 8/64 x 32/64).
  BOOST_TEST(loss("alignment", 8, 32000) == -3.0);
}

BOOST_AUTO_TEST_CASE(fragmentation_counts_cpus_that_a_shape_cannot_use) {
  // The 6 CPUs left are lost to the wide half.
  BOOST_TEST(loss("fragmentation", 10, 64000) == 3.0);
  // They were lost already, and now only 2 are.
  BOOST_TEST(loss("fragmentation", 6, 64000) == -2.0);
}

BOOST_AUTO_TEST_CASE(snug_counts_stranded_cpus_and_then_what_is_left) {
  // 10 CPUs with memory for 3 strand 7; then 6 with memory for 1 strand 5. Each left costs 0.01.
  BOOST_TEST(loss("snug", 10, 12000) == -1.94);
  BOOST_TEST(loss("snug", 10, 64000) == 0.06);
}

BOOST_AUTO_TEST_CASE(sparing_pins_only_where_the_closest_fit_would_strand_more) {
  Rack rack;
  rack.settings.policy = {};
  for (const char* name : {"n1", "n2", "n3"}) rack.add_node(name, 32, 128 * gb, {"main"});
  rack.run("n1", ask(16, 100 * gb));
  rack.run("n2", ask(14, 14 * gb));
  // n1 is the closest fit, and has 28 GB for its 16 CPUs.
  BOOST_TEST(rack.answer(ask(8, 8 * gb)) == "main");
  BOOST_TEST(rack.answer(ask(1, 24 * gb)) == "main@n2");
}

BOOST_AUTO_TEST_CASE(sparing_keeps_a_node_empty_as_far_as_wide_jobs_need_it) {
  const auto answer = [](std::int32_t waiting_wide_jobs) {
    Rack rack;
    rack.settings.policy = {};
    rack.add_node("empty", 32, 512 * gb, {"main"});
    rack.add_node("used", 32, 128 * gb, {"main"});
    rack.run("used", ask(12, 48 * gb));
    for (int count = 0; count < waiting_wide_jobs; ++count) rack.enqueue(ask(32, 128 * gb));
    return rack.answer(ask(1, 32 * gb));
  };
  // It would strand 7 CPUs of the used node, and leave 12 more of the empty one.
  BOOST_TEST(answer(0) == "main@empty");
  BOOST_TEST(answer(1) == "main");
}

BOOST_AUTO_TEST_CASE(sparing_does_not_spread_thin_jobs_over_nodes_with_little_memory) {
  Rack rack;
  rack.settings.policy = {};
  for (const char* name : {"n1", "n2"}) rack.add_node(name, 16, 32 * gb, {"main"});
  rack.run("n1", ask(10, gb));
  BOOST_TEST(rack.answer(ask(6, gb)) == "main");
}

BOOST_AUTO_TEST_CASE(gaps_adds_whole_jobs_and_time_to_phi) {
  // 10 CPUs held one job of 8 and five of 2; 6 hold none and three: 0.5 x 8 + 0.5 x 2 x 2 = 6.
  // The 6 CPUs left cost 0.1 each.
  BOOST_TEST(loss("gaps", 10, 64000) - loss("phi", 10, 64000) == 6.6);
  // From 14, the wide job still fits: 0.5 x 2 x 2, and 10 left.
  BOOST_TEST(loss("gaps", 14, 64000) - loss("phi", 14, 64000) == 3.0);
  // Alone for three quarters of its hour, it keeps the other 12 CPUs from being a whole node.
  BOOST_TEST(loss("gaps", 14, 64000, hour_s / 4) - loss("gaps", 14, 64000) == 9.0);
}

BOOST_AUTO_TEST_CASE(gaps_keeps_every_partition_and_picks_from_any_tier) {
  Rack rack = Rack::slim_fat();
  rack.settings.policy.score = "gaps";
  rack.run("node09", ask(100, 100 * gb));
  const JobId id = rack.submit(ask(1, gb));
  BOOST_TEST(rack.where(id) == "fat2@node09");
  BOOST_TEST(rack.mark_of(id).text("from") == "slim1,slim2,fat1,fat2");
}

BOOST_AUTO_TEST_CASE(shapes_are_learnt_from_the_queue_by_their_cpus) {
  Rack rack = Rack::slim_fat();
  rack.run("node01", ask(10, 10 * gb));
  rack.enqueue(ask(14, 14 * gb));
  for (int job = 0; job < 8; ++job) rack.enqueue(ask(1, 32 * gb));
  rack.finish(rack.run("node01", ask(100, gb)));
  const std::vector<ShapeDemand> shapes = learn_shapes(*rack.snapshot().queue, rack.cluster);
  BOOST_REQUIRE(shapes.size() == 2U);
  BOOST_TEST((shapes[0] == ShapeDemand{{.cpus = 12, .mem_mb = 12 * gb}, 0.75}));
  BOOST_TEST((shapes[1] == ShapeDemand{{.cpus = 1, .mem_mb = 32 * gb}, 0.25}));
}

BOOST_AUTO_TEST_CASE(sixteen_gpu_jobs_run_at_once) {
  for (const std::string& rule : score_names()) {
    Rack rack = two_gpu_nodes();
    rack.settings.policy.score = rule;
    BOOST_TEST_INFO(rule);
    BOOST_TEST(rack.answer(with_gpu(ask(12, 12 * gb))) == "gpu@b");
    rack.run("b", with_gpu(ask(12, 12 * gb)));
    for (int job = 0; job < 15; ++job) {
      const Placement placement = rack.place(with_gpu(ask(1, gb)));
      BOOST_REQUIRE(placement.has_room);
      const bool a_is_full = rack.state_of("a").allocated.gpus == 8;
      rack.run(placement.pin.empty() ? (a_is_full ? "b" : "a") : placement.pin,
               with_gpu(ask(1, gb)));
    }
    BOOST_TEST(rack.state_of("a").allocated.gpus == 8);
  }
}

BOOST_AUTO_TEST_CASE(cpu_jobs_do_not_strand_gpus) {
  Rack rack = two_gpu_nodes();
  rack.add_node("c", 64, 256 * gb, {"gpu"});
  BOOST_TEST(rack.answer(ask(16, 16 * gb)) == "gpu@c");
}

BOOST_AUTO_TEST_SUITE_END()
