#include "sim/replay/daemon_driver.hpp"

#include <boost/test/unit_test.hpp>

#include "sim/lab/workloads/draws.hpp"
#include "tests/actors/support/world.hpp"
#include "tests/support/knob.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Replay {
  /// Each job's start, place and comment.
  Names jobs;
  std::int64_t wakes = 0;
  std::int64_t changed_jobs = 0;
};

Settings draw_settings(Draws& draws) {
  Settings settings;
  settings.general = {.mode = Mode::enforce,
                      .max_updates_per_minute = draws.one_of(std::array{3, 600})};
  settings.cadence = {.node_poll_interval_s = draws.one_of(std::array{0.3, 1.0, 1.0, 3.0, 12.0}),
                      .score_interval_s = draws.one_of(std::array{0.1, 1.0, 2.0}),
                      .queue_poll_interval_s = draws.one_of(std::array{1.0, 2.5, 8.0, 8.0, 20.0}),
                      .act_interval_s = draws.one_of(std::array{1.0, 15.0})};
  settings.pin.wait_for_room = draws.uniform() < 0.4;
  settings.pin.time_aware = draws.uniform() < 0.3;
  settings.starvation.fat_hours = settings.starvation.slim_hours = 0.1;
  settings.limits = {
      .mode = draws.one_of(std::array{LimitsMode::off, LimitsMode::flex, LimitsMode::global}),
      .min_idle_share = 0.1};
  if (draws.uniform() < 0.5) settings.policy.score = "phi";
  return settings;
}

/// Bursts of jobs with quiet between them, on the small machine.
Replay replay(std::uint64_t seed, bool skips_idle) {
  Draws draws(seed);
  SimulatedController controller(small_conf(), small_accounting(),
                                 {.start_at = 1000, .keeps_ended_s = 30 * day_s});
  controller.set_cpu_caps("normal", {.per_user = 28});
  controller.add_reservation({.name = "r", .start_at = 2500, .end_at = 3100, .parts = {{2, 8}}});
  DaemonDriver packer(controller, draw_settings(draws), skips_idle);

  Replay result;
  Time next_submission = 1003;
  for (int left = 60; left > 0 || controller.live_jobs() > 0; ++result.wakes) {
    controller.advance_to(std::min(
        {left > 0 ? next_submission : never, controller.next_event_at(), packer.next_wake_at()}));
    for (; left > 0 && next_submission == controller.now(); --left) {
      const auto cpus = draws.one_of(std::array{1, 2, 4, 8, 12});
      Request request = ask(cpus, gb * cpus * draws.one_of(std::array{1, 2, 5}));
      request.uid += static_cast<std::uint32_t>(draws.below(3));
      request.time_limit_s = 20 * minute_s;
      controller.submit({.request = applied(request, packer.place(request)),
                         .run_s = 10 + static_cast<Seconds>(draws.below(900))});
      next_submission += static_cast<Seconds>(draws.exponential(draws.uniform() < 0.9 ? 4 : 600));
    }
    if (seed % 4 != 0) packer.expect_no_submission_before(left > 0 ? next_submission : never);
    packer.run();
  }

  for (const Job& job : controller.read({.queue = true}, controller.now()).queue->jobs) {
    Mark mark = job.detail->mark;
    result.changed_jobs += mark.changed_at ? 1 : 0;
    // A reservation that came and went unseen is a version less.
    mark.table_version.reset();
    result.jobs.push_back(std::to_string(job.detail->start_at) + " " +
                          job.detail->request.partitions.at(0) + " " + to_string({"", mark}));
  }
  return result;
}

}  // namespace

BOOST_AUTO_TEST_CASE(skipping_idle_ticks_changes_nothing) {
  Replay total;
  std::int64_t wakes_without_skipping = 0;
  for (std::uint64_t seed = 1; seed <= knob("SJP_SKIP_SEEDS", 60); ++seed) {
    const Replay skipping = replay(seed, true);
    const Replay plodding = replay(seed, false);
    BOOST_TEST_CONTEXT("seed " << seed) {
      BOOST_REQUIRE(skipping.jobs.size() == 60U);
      BOOST_TEST(skipping.jobs == plodding.jobs, boost::test_tools::per_element());
    }
    total.wakes += skipping.wakes;
    total.changed_jobs += skipping.changed_jobs;
    wakes_without_skipping += plodding.wakes;
  }
  BOOST_TEST(total.changed_jobs > 200);
  BOOST_TEST(total.wakes < wakes_without_skipping);
}

BOOST_AUTO_TEST_CASE(an_idle_packer_never_wakes_yet_its_table_is_fresh) {
  SimulatedController controller(small_conf(), small_accounting());
  DaemonDriver packer(controller, {.general = {.mode = Mode::enforce}});
  BOOST_TEST(packer.next_wake_at() == never);
  controller.advance_to(400 * day_s);
  BOOST_TEST(packer.place(ask(1, gb)).placed());
}
