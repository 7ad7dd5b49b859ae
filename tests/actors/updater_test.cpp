// What the updater and the poller promise when calls, disks and actors fail.
#include <boost/test/unit_test.hpp>

#include "tests/actors/support/full_world.hpp"

using namespace sjp;
using namespace sjp::test;
using namespace std::chrono_literals;

namespace {

/// The next `times` such calls meet that fate.
std::function<Fate(Call)> next(Call which, Fate fate, int times = 1) {
  return [=](Call call) mutable { return call == which && times-- > 0 ? fate : Fate{}; };
}

std::function<Fate(Call)> every(Call which, Fate fate) { return next(which, fate, 1'000'000); }

/// A capped job waits on an idle machine, and a pulse is about to begin.
struct CappedWorld : World {
  CappedWorld() {
    settings.limits.mode = LimitsMode::global;
    cluster.set_cpu_caps("normal", {.per_user = 8});
    start();
    submit(ask(8, 8 * gb));
    capped = submit(ask(8, 8 * gb));
  }
  void await_pulse() {
    run_until([this] { return caps().per_user == 16; });
  }

  JobId capped;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(updater)

BOOST_FIXTURE_TEST_CASE(the_guard_is_tried_before_the_first_pin, FullWorld) {
  const JobId job = submit(ask(8, 8 * gb));
  settings.pin.wait_for_room = true;
  reload();
  run_for(8);
  BOOST_TEST(where(job) == "slim@n2");
  BOOST_TEST(journal.changes_of(job) ==
             "touch intended, touch applied, move intended, move applied");
  BOOST_TEST((status()->guard == GuardState::live));
}

BOOST_FIXTURE_TEST_CASE(without_the_guard_jobs_are_moved_but_never_pinned, FullWorld) {
  cluster.set_guard(false);
  on_update_call = [](const JobChange& change) { BOOST_TEST(!change.sets_pin()); };
  const JobId job = submit(ask(8, 8 * gb));
  settings.pin.wait_for_room = true;
  reload();
  run_for(300);
  BOOST_TEST(journal.changes_of(job) == "touch intended, touch applied");
  BOOST_TEST(status()->problems.contains(Part::guard));
  free("n3");
  free("n4");
  run_for(80);
  BOOST_TEST(where(job).starts_with("running"));
}

BOOST_FIXTURE_TEST_CASE(a_guard_that_is_added_later_is_found, FullWorld) {
  cluster.set_guard(false);
  const JobId job = submit(ask(8, 8 * gb));
  settings.pin.wait_for_room = true;
  reload();
  run_for(60);
  cluster.set_guard(true);
  run_until([&] { return where(job) == "slim@n2"; }, 15 * minute_s);
  BOOST_TEST(!status()->problems.contains(Part::guard));
}

BOOST_FIXTURE_TEST_CASE(of_two_policy_actors_that_want_one_job_one_wins, FullWorld) {
  settings.policy.always_place = true;
  settings.starvation.slim_hours = 0.1;
  reload();
  const JobId job = submit(ask(8, 8 * gb));
  kill();
  run_for(hour_s);
  // The rechecker would move it and the watcher widen it, both on the first snapshot.
  free("n3");
  start();
  BOOST_TEST(update_calls() == 1);
  BOOST_TEST(mark(job).has("widened"));
}

BOOST_FIXTURE_TEST_CASE(the_rate_limit_holds_and_leaves_room_for_touches, FullWorld) {
  settings.general.max_updates_per_minute = 6;
  settings.policy.always_place = true;
  settings.starvation.slim_hours = 0.1;
  reload();
  std::vector<JobId> jobs;
  jobs.reserve(9);
  for (int count = 0; count < 9; ++count) jobs.push_back(submit(ask(8, 8 * gb)));
  run_until([&] { return update_calls() > 0; });
  run_for(59);
  BOOST_TEST(update_calls() == 6);
  BOOST_TEST(status()->counters.changes.at({ChangeKind::touch, Outcome::applied}) == 3);
  run_for(180);
  for (const JobId id : jobs) BOOST_TEST(where(id) == "slim,fat");
}

BOOST_FIXTURE_TEST_CASE(a_call_that_fails_yet_applies_is_read_back, FullWorld) {
  const JobId job = submit(ask(8, 8 * gb));
  fate = next(Call::update_job, {Fate::Kind::fails_yet_applies});
  free("n3");
  run_for(100);
  BOOST_TEST(journal.changes_of(job) == "move intended, move applied");
  BOOST_TEST(status()->problems.contains(Part::updates));
  run_for(200);
  BOOST_TEST(status()->problems.empty());
}

BOOST_FIXTURE_TEST_CASE(a_release_that_wrote_only_the_mark_is_finished, WaitingWorld) {
  fate = next(Call::update_job, {Fate::Kind::applies_in_part});
  BOOST_TEST(stop().error == "");
  BOOST_TEST(where(waiter) == "slim");
}

BOOST_FIXTURE_TEST_CASE(a_crash_while_mending_leaves_the_mend_to_the_next_start, WaitingWorld) {
  fate = [calls = 0](Call call) mutable {
    if (call != Call::update_job || ++calls > 2) return Fate{};
    return Fate{calls == 1 ? Fate::Kind::applies_in_part : Fate::Kind::kills_before};
  };
  graph().release(waiter, {});
  run_until([&] { return !is_up(); });
  BOOST_TEST(where(waiter) == "slim@n2");
  start();
  BOOST_TEST(where(waiter) == "slim");
}

BOOST_FIXTURE_TEST_CASE(a_job_that_started_half_released_is_mended_if_requeued, WaitingWorld) {
  fate = [&, calls = 0](Call call) mutable {
    if (call != Call::update_job || ++calls > 2) return Fate{};
    if (calls == 1) return Fate{Fate::Kind::applies_in_part};
    free("n2");
    return Fate{Fate::Kind::fails, 5s};
  };
  graph().release(waiter, {});
  run_for(60);
  BOOST_TEST(where(waiter) == "running on n2");
  cluster.requeue(waiter);
  BOOST_TEST(where(waiter) == "slim@n2");
  run_for(40);
  BOOST_TEST(where(waiter) == "slim");
}

BOOST_FIXTURE_TEST_CASE(a_move_that_wrote_only_the_mark_is_reversed_and_made_again, FullWorld) {
  const JobId job = submit(ask(8, 8 * gb));
  fate = next(Call::update_job, {Fate::Kind::applies_in_part});
  free("n3");
  run_for(200);
  BOOST_TEST(journal.changes_of(job).starts_with(
      "move intended, move unknown, move intended, move failed"));
  BOOST_TEST(where(job) == "running on n3");
}

BOOST_FIXTURE_TEST_CASE(an_intent_that_a_crash_left_open_gets_its_outcome, FullWorld) {
  const JobId job = submit(ask(8, 8 * gb));
  fate = next(Call::update_job, {Fate::Kind::kills_after});
  free("n3");
  run_until([&] { return !is_up(); });
  BOOST_TEST(journal.changes_of(job) == "move intended");
  start();
  // The start also gives the job its own partition back.
  BOOST_TEST(journal.changes_of(job) == "move intended, move applied, undo intended, undo applied");
}

BOOST_FIXTURE_TEST_CASE(a_full_disk_stops_moves_but_not_take_backs, WaitingWorld) {
  fate = every(Call::journal, {Fate::Kind::fails});
  free("n3");
  run_for(300);
  BOOST_TEST(where(waiter) == "slim@n2");
  BOOST_TEST(status()->problems.contains(Part::journal));
  BOOST_TEST(status()->counters.events_lost > 0);
  BOOST_TEST(stop().applied == 1);
  BOOST_TEST(where(waiter) == "slim");
}

BOOST_FIXTURE_TEST_CASE(beside_a_standby_the_table_is_kept_and_no_job_is_written, FullWorld) {
  standby = true;
  const JobId job = submit(ask(8, 8 * gb));
  free("n3");
  run_for(300);
  BOOST_TEST(status()->standby);
  BOOST_TEST(table().nodes_read_at == cluster.now());
  BOOST_TEST(update_calls() == 0);
  standby = false;
  BOOST_TEST(run_until([&] { return where(job) == "running on n3"; }) <= 70);
}

BOOST_FIXTURE_TEST_CASE(an_outage_is_told_once_and_ends_by_itself, FullWorld) {
  fate = every(Call::read, {Fate::Kind::fails, 9s});
  const Time read_at = table().nodes_read_at;
  run_for(120);
  BOOST_TEST(table().nodes_read_at == read_at);
  BOOST_TEST(status()->problems.at(Part::controller).text == "the call failed");
  fate = nullptr;
  BOOST_TEST(run_until([&] { return table().nodes_read_at > read_at; }) <= 31);
  BOOST_TEST(table().queue_read_at == cluster.now());
  BOOST_TEST(status()->problems.empty());
  BOOST_TEST(journal.all<Notice>().size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_failed_actor_is_restarted_and_counted) {
  const std::pair<Call, const char*> cases[] = {{Call::read, "node_poller"},
                                                {Call::publish, "table_builder"},
                                                {Call::update_job, "updater"},
                                                {Call::journal, "journal"}};
  for (const auto& [call, actor] : cases) {
    FullWorld world;
    world.fate = next(call, {Fate::Kind::throws});
    const JobId job = world.submit(ask(8, 8 * gb));
    world.free("n3");
    world.run_for(200);
    BOOST_TEST(world.status()->restarts.at(actor) == 1, actor);
    BOOST_TEST(world.where(job) == "running on n3", actor);
  }
}

BOOST_AUTO_TEST_CASE(a_command_is_answered_once_whichever_actor_throws) {
  const std::string cut_short = "it was cut short: an actor failed, or sjpd is stopping";
  // The updater loses the change in hand and makes the other. The journal is not needed for either.
  const std::tuple<Call, std::int64_t, std::string> cases[] = {{Call::read, 0, cut_short},
                                                               {Call::publish, 0, cut_short},
                                                               {Call::read_job, 1, cut_short},
                                                               {Call::journal, 2, ""}};
  for (const auto& [call, applied, error] : cases) {
    std::vector<CommandResult> replies;
    WaitingWorld world;
    world.submit(ask(8, 8 * gb));
    world.fate = next(call, {Fate::Kind::throws});
    world.graph().undo([&](CommandResult reply) { replies.push_back(std::move(reply)); });
    world.run_for(60);
    BOOST_REQUIRE(replies.size() == 1U);
    world.kill();
    BOOST_TEST(replies.size() == 1U);
    BOOST_TEST(replies[0].applied == applied);
    BOOST_TEST(replies[0].error == error);
  }
}

BOOST_AUTO_TEST_CASE(a_command_that_is_under_way_when_the_graph_goes_is_answered) {
  // It has only been sent, or it waits for the updater's pause after a restart.
  for (const bool has_begun : {false, true}) {
    std::vector<CommandResult> replies;
    WaitingWorld world;
    world.submit(ask(8, 8 * gb));
    world.fate = next(Call::read_job, {Fate::Kind::throws});
    world.graph().undo([&](CommandResult reply) { replies.push_back(std::move(reply)); });
    if (has_begun) world.graph().run_until(world.graph().now());
    BOOST_TEST(replies.empty());
    world.kill();
    BOOST_REQUIRE(replies.size() == 1U);
    BOOST_TEST(replies[0].error.starts_with("it was cut short"));
  }
}

BOOST_FIXTURE_TEST_CASE(slow_reads_are_spaced_out_and_that_is_said, World) {
  Elapsed in_calls{0};
  fate = [&](Call call) {
    if (call == Call::read) in_calls += 700ms;
    return Fate{.takes = call == Call::read ? 700ms : 0ms};
  };
  start();
  run_for(600);
  in_calls = {};
  run_for(hour_s);
  BOOST_TEST(seconds_of(in_calls) <= 0.05 * hour_s);
  BOOST_TEST(seconds_of(in_calls) >= 0.025 * hour_s);
  BOOST_TEST(status()->backing_off);
  BOOST_TEST(status()->problems.at(Part::polling).text.find("stale") != std::string::npos);
  fate = nullptr;
  run_for(600);
  BOOST_TEST(status()->node_poll_interval_s == 1);
  BOOST_TEST(status()->problems.empty());
}

BOOST_FIXTURE_TEST_CASE(a_pulse_journals_its_base_first_and_lasts_its_time, CappedWorld) {
  fate = [&](Call call) {
    if (call == Call::set_caps) BOOST_TEST((journal.all<QosEvent>().back().outcome == Outcome{}));
    return Fate{};
  };
  // Five looks, 16 s apart.
  BOOST_TEST(run_until([&] { return caps().per_user == 16; }) >= 64);
  BOOST_TEST(status()->raised_caps.at(0).before.per_user == 8);
  BOOST_TEST(run_until([&] { return caps().per_user == 8; }) == 60);
  BOOST_TEST(status()->counters.pulses == 1);
  BOOST_TEST(status()->raised_caps.empty());
}

BOOST_FIXTURE_TEST_CASE(no_cap_is_raised_unless_its_base_is_on_the_disk, CappedWorld) {
  fate = [](Call call) {
    BOOST_TEST((call != Call::set_caps));
    return Fate{call == Call::journal ? Fate::Kind::fails : Fate::Kind::succeeds};
  };
  run_for(900);
}

BOOST_FIXTURE_TEST_CASE(lowering_is_retried_until_it_holds, CappedWorld) {
  await_pulse();
  fate = every(Call::set_caps, {Fate::Kind::fails});
  run_for(600);
  BOOST_TEST(status()->problems.contains(Part::pulse));
  fate = every(Call::read, {Fate::Kind::fails});
  run_for(3);
  BOOST_TEST(caps().per_user == 8);
}

BOOST_FIXTURE_TEST_CASE(an_edit_during_a_pulse_stands, CappedWorld) {
  await_pulse();
  cluster.set_cpu_caps("normal", {.per_user = 11});
  run_for(120);
  BOOST_TEST(caps().per_user == 11);
  BOOST_TEST((journal.all<QosEvent>().back().outcome == Outcome::refused));
}

BOOST_FIXTURE_TEST_CASE(a_pause_ends_a_pulse_at_once, CappedWorld) {
  await_pulse();
  graph().set_paused(true);
  run_for(1);
  BOOST_TEST(caps().per_user == 8);
}

BOOST_FIXTURE_TEST_CASE(a_change_that_keeps_failing_is_a_problem, FullWorld) {
  submit(ask(8, 8 * gb));
  fate = every(Call::update_job, {Fate::Kind::fails});
  free("n3");
  run_until([&] { return status()->problems.contains(Part::refusals); }, 10 * minute_s);
  fate = nullptr;
  run_until([&] { return status()->problems.empty(); }, 10 * minute_s);
  BOOST_TEST(cluster.live_jobs() == 4U);
}

BOOST_FIXTURE_TEST_CASE(a_backlog_is_a_problem, FullWorld) {
  settings.general.max_updates_per_minute = 4;
  reload();
  for (int count = 0; count < 16; ++count) submit(ask(1, gb));
  BOOST_TEST(!status()->problems.contains(Part::backlog));
  free("n3");
  run_until([&] { return status()->problems.contains(Part::backlog); }, 2 * minute_s);
}

BOOST_FIXTURE_TEST_CASE(room_that_a_pin_leaves_idle_is_a_problem, FullWorld) {
  settings.pin.wait_for_room = true;
  reload();
  const JobId job = submit(ask(8, 8 * gb));
  BOOST_REQUIRE(where(job) == "slim@n2");
  fate = every(Call::update_job, {Fate::Kind::fails});
  free("n1");
  run_until([&] { return status()->problems.contains(Part::idle); }, 5 * minute_s);
  fate = nullptr;
  run_until([&] { return !status()->problems.contains(Part::idle); }, 5 * minute_s);
  BOOST_TEST(where(job) != "slim@n2");
}

BOOST_AUTO_TEST_SUITE_END()
