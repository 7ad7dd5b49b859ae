// Rule `gathering-stops`: jobs are gathered only for as long as the daemon can move them.
#include <boost/test/unit_test.hpp>

#include "tests/actors/support/full_world.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct GatheringWorld : FullWorld {
  GatheringWorld() {
    // Until then the jobs that fill the nodes count as rivals (rule `unmanaged-jobs`).
    run_for(hour_s);
    settings.gather.enabled = true;
    reload();
  }

  JobId gather() {
    const JobId id = submit(ask(8, 8 * gb));
    run_until([&] { return where(id) == "fat@n4"; }, minute_s);
    run_for(minute_s);
    return id;
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(gatherer)

BOOST_FIXTURE_TEST_CASE(the_hook_gathers_once_a_pin_of_the_daemons_has_worked, GatheringWorld) {
  run_for(minute_s);
  BOOST_TEST(table().load->places_to_gather == 0);
  BOOST_TEST(mark(gather()).text("moved") == "slim>n4");
  BOOST_TEST(where(submit(ask(8, 8 * gb))) == "fat@n4");
}

BOOST_FIXTURE_TEST_CASE(a_gathered_job_starts_within_a_read_of_room_opening, GatheringWorld) {
  const JobId id = gather();
  free("n1");
  BOOST_TEST(run_until([&] { return where(id) == "running on n1"; }) <= 8 + 3);
}

BOOST_FIXTURE_TEST_CASE(without_the_guard_nothing_is_gathered, GatheringWorld) {
  cluster.set_guard(false);
  for (int job = 0; job < 5; ++job) {
    const JobId id = submit(ask(8, 8 * gb));
    run_for(4 * minute_s);
    BOOST_TEST(where(id) == "slim");
  }
}

BOOST_FIXTURE_TEST_CASE(when_pins_cannot_be_journalled_the_jobs_go_back, GatheringWorld) {
  const JobId moving = gather();
  const JobId waiting = submit(ask(16, 8 * gb));
  fate = [](Call call) { return call == Call::journal ? Fate{Fate::Kind::fails} : Fate{}; };
  free("n1");
  run_until([&] { return where(moving) == "running on n1"; }, 2 * minute_s);
  run_until([&] { return where(waiting) == "slim,fat"; }, minute_s);
  BOOST_TEST(status()->problems.contains("gathering"));
  BOOST_TEST(mark(submit(ask(16, 8 * gb))).text("skipped") == "no room");

  fate = nullptr;
  run_until([&] { return where(waiting) == "fat@n4"; }, 15 * minute_s);
  BOOST_TEST(!status()->problems.contains("gathering"));
}

BOOST_FIXTURE_TEST_CASE(when_no_plan_comes_for_a_minute_the_jobs_go_back, GatheringWorld) {
  const JobId id = gather();
  fate = [](Call call) { return call == Call::plan ? Fate{Fate::Kind::throws} : Fate{}; };
  submit(ask(8, 8 * gb));
  BOOST_TEST(command(&Graph::cycle).error.starts_with("it was cut short"));
  run_for(50);
  BOOST_TEST(where(id) == "fat@n4");
  BOOST_TEST(table().nodes_read_at == cluster.now());
  run_until([&] { return where(id) == "slim,fat"; }, minute_s);
  BOOST_TEST(status()->problems.at("gathering").text.starts_with("no queue plan came"));
  BOOST_TEST(table().load->places_to_gather == 0);

  fate = nullptr;
  run_until([&] { return where(id) == "fat@n4"; }, 15 * minute_s);
  BOOST_TEST(!status()->problems.contains("gathering"));
}

BOOST_FIXTURE_TEST_CASE(a_stop_goes_on_while_it_gets_on_and_then_says_how_far_it_got,
                        GatheringWorld) {
  std::vector<JobId> ids = {gather()};
  while (ids.size() < 100) ids.push_back(submit(ask(8, 8 * gb)));
  fate = [](Call call) {
    return Fate{.takes = std::chrono::seconds(call == Call::update_job ? 1 : 0)};
  };
  const CommandResult result = stop();
  BOOST_TEST(result.error.starts_with("there was too much to do"));
  BOOST_TEST((result.applied >= 75 && result.applied <= 81), result.applied);
}

BOOST_AUTO_TEST_CASE(every_way_of_turning_it_off_releases_the_jobs) {
  const std::map<std::string, std::function<void(World&)>> ways = {
      {"disable file", [](World& world) { world.disable.on = true; }},
      {"pause", [](World& world) { world.graph().set_paused(true); }},
      {"advise", [](World& world) { world.settings.general.mode = Mode::advise; }},
      {"observe", [](World& world) { world.settings.general.mode = Mode::observe; }},
      {"gather.enabled", [](World& world) { world.settings.gather.enabled = false; }},
      {"pin.enabled", [](World& world) { world.settings.pin.enabled = false; }}};
  for (const auto& [name, turn_off] : ways) {
    GatheringWorld world;
    const JobId id = world.gather();
    turn_off(world);
    world.reload();
    world.run_for(30);
    BOOST_TEST(world.where(id) == "slim,fat", name);
  }
}

BOOST_AUTO_TEST_SUITE_END()
