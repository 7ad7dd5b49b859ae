// Jobs that are already queued.
#include <boost/test/unit_test.hpp>

#include "model/edit/job_edit.hpp"
#include "model/edit/manual_edits.hpp"
#include "model/edit/rollback.hpp"
#include "model/pending/pin_expiry.hpp"
#include "model/pending/recheck.hpp"
#include "model/pending/starvation.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// Partition a has a snug node and a roomy one, so that a job of 4 GB a CPU is pinned; b has one.
struct Pinned : Rack {
  JobId id;

  Pinned() {
    add_node("snug", 16, 64 * gb, {"a"});
    add_node("roomy", 16, 256 * gb, {"a"});
    add_node("other", 16, 64 * gb, {"b"});
    partition("a").priority_tier = 2;
    id = submit(ask(4, 16 * gb));
    BOOST_REQUIRE(where(id) == "a@snug");
  }
};

/// Both nodes are full, each with a job of an hour.
struct Full : Rack {
  JobId on_slim;
  JobId on_fat;

  Full() {
    add_node("s", 16, 64 * gb, {"slim"});
    add_node("f", 16, 1024 * gb, {"fat"});
    on_slim = run("s", ask(16, gb));
    on_fat = run("f", ask(16, gb));
  }

  void set_limit(JobId id, Seconds limit_s) {
    edit(id, [&](JobDetail& job) { job.request.time_limit_s = limit_s; });
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(upkeep)

BOOST_FIXTURE_TEST_CASE(pin_expiry_rule_a_pin_that_has_not_started_is_released, Pinned) {
  now += 59;
  BOOST_TEST(release_pins().changes.empty());
  BOOST_TEST(release_pins().look_again_at == now + 1);
  now += 1;
  apply(release_pins());
  BOOST_TEST(where(id) == "a,b");
  BOOST_TEST(request_of(id).admin_comment ==
             "sjp:released=snug;from=a,b;job=4c,16G,4.0G/c;free=16c,64G;v=1;was=a;at=1000060");
  // Nor does the next recheck put it back.
  job(id).evaluated_at = ++now;
  BOOST_TEST(recheck().changes.empty());
}

BOOST_FIXTURE_TEST_CASE(pin_expiry_rule_a_requeued_job_loses_its_pin_at_once, Pinned) {
  edit(id, [](JobDetail& job) { job.restarts = 1; });
  apply(release_pins());
  BOOST_TEST(where(id) == "a,b");
}

BOOST_FIXTURE_TEST_CASE(wait_pins_rule_a_wait_pin_lasts_until_the_starvation_budget, Full) {
  settings.pin.wait_for_room = true;
  set_limit(on_slim, day_s);
  set_limit(on_fat, 2 * day_s);
  const JobId id = submit(ask(4, 4 * gb));
  now += 4 * hour_s;
  BOOST_TEST(apply(release_pins()) + apply(widen_starved()) == 0U);
  BOOST_TEST(where(id) == "slim@s");
  now += 1;
  apply(widen_starved());
  BOOST_TEST(where(id) == "slim,fat");
  BOOST_TEST(mark_of(id).text("released") == "s");
  job(id).evaluated_at = ++now;
  BOOST_TEST(recheck().changes.empty());
}

BOOST_FIXTURE_TEST_CASE(recheck_rule_room_goes_by_priority_and_only_once, Full) {
  const JobId low = submit(ask(10, gb), 1);
  const JobId high = submit(ask(10, gb), 9);
  const JobId small = submit(ask(6, gb), 5);
  const JobId held = submit(ask(1, gb), 99);
  job(held).reason = Reason::dependency;
  BOOST_TEST(recheck().changes.empty());
  finish(on_fat);
  // 16 CPUs: 10 for the highest, 6 for the next, and none left.
  BOOST_TEST(apply(recheck()) == 2U);
  BOOST_TEST(where(high) + " " + where(small) + " " + where(low) == "fat fat slim");
  BOOST_TEST(request_of(high).admin_comment ==
             "sjp:placed=fat;job=10c,1G,0.1G/c;v=1;moved=slim>fat;was=slim;at=1000000");
  // Those two take their room though they do not move again.
  now += 200;
  BOOST_TEST(recheck().changes.empty());
}

BOOST_FIXTURE_TEST_CASE(recheck_rule_a_pinned_job_does_not_stand_in_its_own_way, Pinned) {
  run("snug", ask(12, 48 * gb));
  BOOST_TEST(recheck().changes.empty());
  run("snug", ask(1, gb));
  apply(recheck());
  BOOST_TEST(mark_of(id).text("moved") == "snug>a,b");
}

BOOST_FIXTURE_TEST_CASE(recheck_rule_a_plan_binds_only_jobs_of_lower_priority, Full) {
  const JobId id = submit(ask(1, gb), 50);
  finish(on_fat);
  queue.plans = {{.node = index_of("f"), .priority = 51, .start_at = now + 60}};
  BOOST_TEST(recheck().changes.empty());
  job(id).priority = 51;
  BOOST_TEST(recheck().changes.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(sooner_only_rule_a_wait_pin_moves_only_to_a_strictly_sooner_node, Full) {
  settings.pin.wait_for_room = true;
  set_limit(on_fat, 2 * hour_s);
  const JobId id = submit(ask(4, 4 * gb));
  BOOST_TEST(where(id) == "slim@s");
  set_limit(on_fat, hour_s);
  BOOST_TEST(recheck().changes.empty());
  set_limit(on_fat, hour_s - 1);
  apply(recheck());
  BOOST_TEST(where(id) == "fat@f");
  BOOST_TEST(mark_of(id).text("eta") == "3599s");

  finish(on_slim);
  job(id).evaluated_at = ++now;
  apply(recheck());
  BOOST_TEST(where(id) == "slim");
}

BOOST_FIXTURE_TEST_CASE(take_over_rule_only_passing_declines_are_taken_over, Full) {
  finish(on_fat);
  const auto moves = [&](const std::string& mark, const std::function<void(Request&)>& change) {
    Rack rack = static_cast<const Rack&>(*this);
    Request request = ask(1, gb);
    request.admin_comment = mark;
    change(request);
    rack.enqueue(request);
    rack.now += 30 * day_s;
    return !rack.recheck().changes.empty();
  };
  const auto as_is = [](Request&) {};
  for (const char* mark : {"sjp:skipped=no room", "sjp:skipped=stale", "sjp:skipped=no table"}) {
    BOOST_TEST(moves(mark, as_is));
  }
  BOOST_TEST(!moves("", as_is));
  BOOST_TEST(!moves("sjp:skipped=account", as_is));
  BOOST_TEST(!moves("sjp:skipped=no table;asked=slim", as_is));
  BOOST_TEST(!moves("sjp:skipped=no table", [](Request& job) { job.constraint = "ib"; }));
  BOOST_TEST(!moves("sjp:skipped=no table", [](Request& job) { job.nodelist = {"s"}; }));
}

BOOST_FIXTURE_TEST_CASE(array_tasks_rule_array_tasks_move_one_by_one_and_few_at_a_time, Full) {
  Request request = ask(6, gb);
  request.array = true;
  const JobId array = submit(request);
  edit(array, [](JobDetail& job) {
    for (std::uint32_t task = 3; task < 100; ++task) job.queued_tasks.push_back(task);
  });
  finish(on_fat);
  // 16 CPUs hold two tasks of 6.
  const ChangeSet plan = recheck();
  BOOST_REQUIRE(plan.changes.size() == 2U);
  BOOST_TEST(to_string(plan.changes[1].job) == to_string(array) + "_4");
  cluster.nodes[index_of("f")].capacity.cpus = 600;
  BOOST_TEST(recheck().changes.size() == max_splits);
}

BOOST_FIXTURE_TEST_CASE(starvation_rule_a_starved_job_is_widened_once_and_for_good, Full) {
  const JobId by_site = submit(ask(1, 6000));
  settings.policy.always_place = true;
  settings.policy.tolerance = 0;
  const JobId fat = submit(ask(1, 32 * gb));
  const JobId slim = submit(ask(1, gb));
  BOOST_TEST(where(fat) + " " + where(slim) == "fat slim");
  BOOST_TEST(widen_starved().look_again_at == now + hour_s + 1);
  now += hour_s + 1;
  BOOST_TEST(apply(widen_starved()) == 1U);
  BOOST_TEST(mark_of(fat).text("widened") == "fat,slim");
  now += 3 * hour_s;
  BOOST_TEST(apply(widen_starved()) == 1U);
  BOOST_TEST(where(slim) + " " + where(by_site) == "slim,fat slim");

  now += hour_s;
  finish(by_site);
  finish(on_fat);
  BOOST_TEST(apply(widen_starved()) + apply(recheck()) == 0U);
}

BOOST_FIXTURE_TEST_CASE(settling_rule_a_changed_job_settles_first, Full) {
  const JobId id = submit(ask(10, gb));
  finish(on_fat);
  apply(recheck());
  run("f", ask(16, gb));
  finish(on_slim);
  now += 119;
  BOOST_TEST(recheck().changes.empty());
  BOOST_TEST(recheck().look_again_at == now + 1);
  now += 1;
  BOOST_TEST(recheck().changes.size() == 1U);
  now -= 100;
  job(id).evaluated_at = now;
  BOOST_TEST(recheck().changes.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(settling_rule_a_usage_limit_ends_a_pin, Pinned) {
  job(id).reason = Reason::user_cpu_cap;
  apply(release_pins());
  BOOST_TEST(where(id) == "a,b");
}

BOOST_FIXTURE_TEST_CASE(guard_rule_no_pin_on_a_queued_job_without_the_guard, Pinned) {
  finish(id);
  Request request = ask(4, 16 * gb);
  request.admin_comment = "sjp:skipped=stale";
  enqueue(request);
  BOOST_TEST(recheck({}, true).changes.at(0).sets_pin());
  BOOST_TEST(!recheck({}, false).changes.at(0).sets_pin());
}

BOOST_FIXTURE_TEST_CASE(guard_rule_no_move_that_would_cost_the_job_its_age, Full) {
  cluster.weighs_age = true;
  accounting.qos = {
      {.name = "normal", .limits = {.further = {{FurtherLimit::Key::jobs_accrue_per_user}}}}};
  Request request = ask(1, gb);
  request.qos = "normal";
  submit(request);
  finish(on_fat);
  BOOST_TEST(recheck().changes.empty());
  cluster.weighs_age = false;
  BOOST_TEST(recheck().changes.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(people_win_rule_a_persons_partitions_stand_and_our_pin_goes, Pinned) {
  edit(id, [](JobDetail& job) { job.request.partitions = {"b"}; });
  apply(release_pins());
  BOOST_TEST(where(id) == "b");
  now += 30 * day_s;
  BOOST_TEST(apply(recheck()) + apply(widen_starved()) == 0U);
}

BOOST_FIXTURE_TEST_CASE(people_win_rule_a_persons_node_stands, Pinned) {
  edit(id, [](JobDetail& job) { job.request.nodelist = {"roomy"}; });
  now += 30 * day_s;
  BOOST_TEST(apply(release_pins()) + apply(recheck()) + apply(widen_starved()) == 0U);
  BOOST_TEST(!undo_job(job(id), UndoScope::everything_for_good, now));
}

BOOST_FIXTURE_TEST_CASE(people_win_rule_holds_for_jobs_that_the_site_placed, Full) {
  const JobId id = submit(ask(1, gb));
  ManualEdits manual_edits;
  manual_edits.see(snapshot().queue);
  edit(id, [](JobDetail& job) { job.request.partitions = {"fat"}; });
  manual_edits.see(snapshot().queue);
  finish(on_slim);
  BOOST_TEST(recheck(manual_edits).changes.empty());
  BOOST_TEST(recheck().changes.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(rollback_rule_pins_and_flex_moves_are_undone_from_the_mark, Pinned) {
  edit(id, [](JobDetail& job) {
    job.request.qos = "flex-normal";
    job.request.admin_comment += ";qos=normal>flex-normal";
  });
  apply(*undo_job(job(id), UndoScope::pins_and_limits, now));
  BOOST_TEST(where(id) + " " + request_of(id).qos == "a,b normal");
  apply(*undo_job(job(id), UndoScope::everything_for_good, now));
  BOOST_TEST(where(id) == "a");
  BOOST_TEST(!undo_job(job(id), UndoScope::everything_for_good, now));
}

BOOST_FIXTURE_TEST_CASE(rollback_rule_undo_takes_a_move_back_for_good, Full) {
  const JobId id = submit(ask(1, gb));
  finish(on_fat);
  apply(recheck());
  apply(*undo_job(job(id), UndoScope::pins_and_limits, now));
  BOOST_TEST(where(id) == "fat,slim");
  apply(*undo_job(job(id), UndoScope::everything_for_good, now));
  BOOST_TEST(where(id) == "slim");
  now += hour_s;
  BOOST_TEST(recheck().changes.empty());
}

BOOST_AUTO_TEST_SUITE_END()
