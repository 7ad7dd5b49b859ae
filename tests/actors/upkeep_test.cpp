// One short story a feature, through the actors on the virtual clock. Those that a real Slurm
// must agree with are in tests/scenarios.
#include <boost/test/unit_test.hpp>

#include "tests/actors/support/full_world.hpp"

using namespace sjp;
using namespace sjp::test;

BOOST_AUTO_TEST_SUITE(upkeep)

BOOST_FIXTURE_TEST_CASE(the_table_bears_fresh_times_though_nothing_changes, World) {
  start();
  const Table first = table();
  run_for(20);
  BOOST_TEST(table().version == first.version);
  BOOST_TEST(table().nodes_read_at == first.nodes_read_at + 20);
  BOOST_TEST(table().queue_read_at == first.queue_read_at + 16);
}

BOOST_FIXTURE_TEST_CASE(without_the_daemon_the_hook_stands_aside, World) {
  BOOST_TEST(mark(submit(ask(1, gb))).text("skipped") == "no table");
  start();
  kill();
  run_for(10);
  BOOST_TEST(!mark(submit(ask(1, gb))).has("skipped"));
  run_for(1);
  BOOST_TEST(mark(submit(ask(1, gb))).text("skipped") == "stale");
}

BOOST_FIXTURE_TEST_CASE(a_burst_within_one_read_never_shares_a_gap, World) {
  start();
  std::map<std::string, int> cpus_pinned;
  for (int count = 0; count < 200; ++count) {
    cpus_pinned[std::string(mark(submit(ask(3, 12 * gb))).text("pin"))] += 3;
  }
  cpus_pinned.erase("");
  BOOST_TEST(!cpus_pinned.empty());
  for (const auto& [node, cpus] : cpus_pinned) BOOST_TEST(cpus <= 16);
}

BOOST_FIXTURE_TEST_CASE(a_pin_that_does_not_start_goes_after_release_after, World) {
  const JobId job = submit_pinned(*this, true);
  const Seconds waited_s = run_until([&] { return mark(job).has("released"); });
  // 60 s, and at most one rest of 15 s, rounded up to reads of the queue.
  BOOST_TEST((waited_s >= 60 && waited_s <= 76), waited_s);
  BOOST_TEST(this->job(job).detail->request.nodelist.empty());
}

BOOST_FIXTURE_TEST_CASE(a_requeued_job_loses_its_pin, World) {
  const JobId job = submit_pinned(*this);
  run_until([&] { return this->job(job).state == JobState::running; });
  cluster.requeue(job);
  BOOST_TEST(run_until([&] { return mark(job).has("released"); }) <= 16);
}

BOOST_FIXTURE_TEST_CASE(a_moved_job_has_its_age_back_within_two_reads, World) {
  settings.starvation.slim_hours = 0.5;
  settings.policy.always_place = true;
  start();
  for (const char* node : {"n1", "n2", "n3", "n4"}) fill(node);
  const JobId job = submit(ask(8, 8 * gb));
  BOOST_TEST(where(job) == "slim");
  run_for(1790);
  const std::uint32_t aged = this->job(job).priority;
  BOOST_TEST(aged > 1000);

  run_until([&] { return mark(job).has("widened"); }, 30);
  BOOST_TEST(where(job) == "slim,fat");
  BOOST_TEST(this->job(job).priority < aged);
  BOOST_TEST(run_until([&] { return this->job(job).priority >= aged; }) <= 16);
  run_for(hour_s);
  BOOST_TEST(journal.changes_of(job) ==
             "widen intended, widen applied, touch intended, touch applied");
}

BOOST_FIXTURE_TEST_CASE(a_job_declined_while_the_daemon_was_down_is_taken_over, World) {
  fill("n1");
  fill("n2");
  const JobId job = submit(ask(8, 8 * gb));
  run_for(hour_s);
  BOOST_TEST(where(job) == "slim");
  start();
  run_for(10);
  BOOST_TEST(where(job).starts_with("running"));
  BOOST_TEST(mark(job).has("moved"));
}

BOOST_FIXTURE_TEST_CASE(a_job_that_its_user_changed_is_left_alone, FullWorld) {
  const JobId job = submit(ask(8, 8 * gb));
  run_for(10);
  JobFields fields = fields_of(this->job(job).detail->request);
  fields.exclude = {"n1"};
  cluster.update_as_user(job, fields);
  free("n3");
  run_for(hour_s);
  BOOST_TEST(where(job) == "slim");
  BOOST_TEST(update_calls() == 0);
}

BOOST_FIXTURE_TEST_CASE(observe_journals_what_it_would_do_and_does_nothing, World) {
  settings.general.mode = Mode::observe;
  start();
  const JobId job = submit(ask(1, 32 * gb), 30);
  run_for(120);
  BOOST_TEST(this->job(job).detail->request.admin_comment.empty());
  BOOST_TEST(update_calls() == 0);

  const auto placements = journal.all<PlacementEvent>();
  BOOST_REQUIRE(placements.size() == 1U);
  BOOST_TEST(placements[0].hypothetical);
  BOOST_TEST(placements[0].partitions == Names{"fat"});
  BOOST_TEST(placements[0].actual_partitions == Names{"slim"});
  BOOST_TEST(!placements[0].steps.empty());
  BOOST_TEST(status()->counters.hypothetical_placements.size() == 1U);
  BOOST_TEST(journal.all<JobEvent>().size() == 3U);
  // At 0, 64 and 120 s.
  BOOST_TEST(journal.all<Sample>().size() == 3U);
}

BOOST_FIXTURE_TEST_CASE(a_restart_does_not_journal_old_jobs_again, World) {
  start();
  submit(ask(1, gb));
  run_for(100);
  kill();
  submit(ask(1, gb));
  start();
  run_for(20);
  BOOST_TEST(journal.all<PlacementEvent>().size() == 2U);
  BOOST_TEST(journal.all<JobEvent>().size() == 4U);
}

BOOST_AUTO_TEST_CASE(advise_pause_and_the_disable_file_take_back_but_do_nothing_new) {
  const std::function<void(World&)> brakes[] = {
      [](World& world) {
        world.settings.general.mode = Mode::advise;
        world.reload();
      },
      [](World& world) { world.graph().set_paused(true); },
      [](World& world) { world.disable.on = true; }};
  for (const auto& brake : brakes) {
    World pinned;
    const JobId pin = submit_pinned(pinned, true);
    brake(pinned);
    pinned.run_for(80);
    BOOST_TEST(pinned.mark(pin).has("released"));

    FullWorld full;
    const JobId waiter = full.submit(ask(8, 8 * gb));
    brake(full);
    full.free("n3");
    full.run_for(300);
    BOOST_TEST(full.where(waiter) == "slim");
  }
}

BOOST_FIXTURE_TEST_CASE(a_pause_reaches_the_hook_at_once_and_resuming_catches_up, FullWorld) {
  const JobId job = submit(ask(8, 8 * gb));
  graph().set_paused(true);
  graph().run_until(graph().now());
  BOOST_TEST((table().site->settings.general.mode == Mode::observe));
  BOOST_TEST(status()->paused);
  free("n3");
  run_for(100);
  graph().set_paused(false);
  BOOST_TEST(run_until([&] { return where(job) == "running on n3"; }) <= 12);
}

BOOST_FIXTURE_TEST_CASE(a_turn_to_observe_takes_this_runs_pins_with_it, WaitingWorld) {
  settings.general.mode = Mode::observe;
  reload();
  run_for(8);
  BOOST_TEST(mark(waiter).has("released"));
}

BOOST_FIXTURE_TEST_CASE(a_start_undoes_a_crashed_run_from_the_marks_alone, WaitingWorld) {
  kill();
  journal.erase();
  start();
  BOOST_TEST(mark(waiter).has("released"));
  BOOST_TEST(journal.all<ChangeEvent>().at(0).change.why == "an earlier run left it");
}

BOOST_FIXTURE_TEST_CASE(a_run_for_one_command_leaves_every_change_to_it, WaitingWorld) {
  kill();
  start({.only_on_command = true});
  run_for(60);
  BOOST_TEST(mark(waiter).has("pin"));
  BOOST_TEST(command(&Graph::undo).applied == 1);
  BOOST_TEST(mark(waiter).has("released"));
}

BOOST_FIXTURE_TEST_CASE(a_job_that_the_last_release_gathered_is_released_even_in_observe,
                        FullWorld) {
  kill();
  Request request = ask(8, 8 * gb);
  request.partitions = {"fat"};
  request.nodelist = {"n4"};
  request.admin_comment = "sjp:pin=n4;from=slim,fat;in=fat;gathered=yes;room=no;was=slim";
  const JobId gathered = cluster.submit({.request = request});
  settings.general.mode = Mode::observe;
  start();
  run_for(10);
  BOOST_TEST(where(gathered) == "slim,fat");
  BOOST_TEST(!mark(gathered).has("gathered"));
}

BOOST_FIXTURE_TEST_CASE(a_start_in_observe_only_tells_of_leftovers, WaitingWorld) {
  kill();
  settings.general.mode = Mode::observe;
  start();
  run_for(600);
  BOOST_TEST(stop().applied == 0);
  BOOST_TEST(mark(waiter).has("pin"));
  BOOST_TEST(status()->problems.at(Part::leftovers).text.find("1 pending job") !=
             std::string::npos);

  start();
  BOOST_TEST(command(&Graph::undo).applied == 1);
  BOOST_TEST(mark(waiter).has("released"));
}

BOOST_FIXTURE_TEST_CASE(a_stop_releases_every_pin_outside_the_rate_limit, WaitingWorld) {
  settings.general.max_updates_per_minute = 2;
  reload();
  // The daemon has not read these yet.
  std::vector<JobId> jobs = {waiter};
  for (int count = 0; count < 20; ++count) jobs.push_back(submit(ask(1, gb)));
  const Elapsed began_at = age();
  const CommandResult result = stop();
  BOOST_TEST(result.error == "");
  BOOST_TEST(result.applied == 21);
  BOOST_TEST(seconds_of(age() - began_at) <= 10);
  for (const JobId id : jobs) BOOST_TEST(mark(id).has("released"));
  BOOST_TEST(mark(submit(ask(1, gb))).text("skipped") == "stale");
}

BOOST_FIXTURE_TEST_CASE(a_stop_gives_up_within_ten_seconds_and_says_why, WaitingWorld) {
  fate = [](Call call) { return Fate{call == Call::read ? Fate::Kind::fails : Fate::Kind{}}; };
  const Elapsed began_at = age();
  BOOST_TEST(stop().error == "the call failed");
  BOOST_TEST(seconds_of(age() - began_at) <= 10);
}

BOOST_FIXTURE_TEST_CASE(release_frees_one_job_or_says_why_not, WaitingWorld) {
  const auto release = [&](JobId id) {
    return command([id](Graph& graph, Reply reply) { graph.release(id, std::move(reply)); });
  };
  BOOST_TEST(release(waiter).applied == 1);
  run_for(600);
  BOOST_TEST(where(waiter) == "slim");
  BOOST_TEST(release(waiter).error == "job " + to_string(waiter) + " has no pin of sjp's");
  BOOST_TEST(release({999}).error == "job 999 is not in the queue");
}

BOOST_FIXTURE_TEST_CASE(recheck_does_not_wait_for_its_interval, FullWorld) {
  settings.recheck.interval_s = 0;
  reload();
  const JobId job = submit(ask(8, 8 * gb));
  free("n3");
  run_for(600);
  BOOST_TEST(where(job) == "slim");
  BOOST_TEST(command(&Graph::recheck).applied == 1);
  graph().set_paused(true);
  BOOST_TEST(command(&Graph::recheck).error == "sjp is paused or disabled");
}

BOOST_FIXTURE_TEST_CASE(undo_takes_back_a_widening_for_good, FullWorld) {
  settings.policy.always_place = true;
  settings.starvation.slim_hours = 0.1;
  reload();
  const JobId job = submit(ask(8, 8 * gb));
  run_until([&] { return where(job) == "slim,fat"; });
  run_for(20);
  BOOST_TEST(command(&Graph::undo).applied == 1);
  BOOST_TEST(journal.changes_of(job).ends_with("undo applied, touch intended, touch applied"));
  run_for(hour_s);
  BOOST_TEST(where(job) == "slim");
}

BOOST_FIXTURE_TEST_CASE(a_dry_run_rehearses_once_and_writes_nothing, FullWorld) {
  const JobId job = submit(ask(8, 8 * gb));
  kill();
  free("n3");
  const Time last_table_at = table().nodes_read_at;
  run_for(5);
  start({.dry_run = true});
  BOOST_TEST(command(&Graph::cycle).error == "");
  run_for(300);
  BOOST_TEST(journal.changes_of(job) == "move rehearsed");
  BOOST_TEST(update_calls() == 0);
  BOOST_TEST(table().nodes_read_at == last_table_at);
}

BOOST_AUTO_TEST_SUITE_END()
