// Gathering, and the queue plan.
#include <array>
#include <boost/test/unit_test.hpp>

#include "model/daemon/queue_diff.hpp"
#include "model/pending/gather/plan_changes.hpp"
#include "model/pending/gather/planned_table.hpp"
#include "model/pending/gather/planner.hpp"
#include "model/pending/gather/stand_aside.hpp"
#include "model/pending/pin_expiry.hpp"
#include "model/edit/rollback.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

Request ask_for(std::int32_t cpus, Seconds limit_s) {
  Request request = ask(cpus, cpus * gb);
  request.time_limit_s = limit_s;
  return request;
}

/// `big` is full for two days. On `work`, 4 CPUs are free, 8 more in an hour and the last 4 in ten.
struct Gathering : Rack {
  JobId brief;

  Gathering() {
    settings.gather.enabled = true;
    add_node("work", 16, 64 * gb, {"a"});
    add_node("big", 32, 64 * gb, {"b"});
    running("big", 32, 2 * day_s);
    running("work", 4, 10 * hour_s);
    brief = running("work", 8, hour_s);
    now += 1;
  }

  JobId running(std::string_view node, std::int32_t cpus, Seconds limit_s) {
    const JobId id = run(node, ask_for(cpus, limit_s));
    edit(id, [&](JobDetail& job) { job.request.admin_comment = "sjp:pin=" + std::string(node); });
    return id;
  }

  /// Of two nodes, so that sjp leaves it to Slurm.
  JobId submit_rival(std::uint32_t priority) {
    Request request = ask(1, gb);
    request.min_nodes = 2;
    return submit(request, priority);
  }

  /// Seconds from now to the start that the plan keeps room for.
  Seconds planned_in(JobId id) {
    const PlannedTable planned = table();
    const Time start_at = planned.plan->entry_of(id)->start_at;
    return start_at == never ? never : start_at - now;
  }

  /// As if Slurm had looked at every job since its last change.
  std::size_t settle_and_steer() {
    ++now;
    for (Job& one : queue.jobs) one.evaluated_at = now;
    return apply(steer());
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(gathering)

BOOST_FIXTURE_TEST_CASE(gathering_rule_a_job_without_room_waits_on_the_largest_node, Gathering) {
  const JobId id = submit(ask(8, 8 * gb));
  BOOST_TEST(
      request_of(id).admin_comment ==
      "sjp:pin=big;from=a,b;job=8c,8G,1.0G/c;free=0c,32G;v=2;in=b;gathered=yes;room=no;was=a");
  now += 30 * minute_s;
  BOOST_TEST(apply(steer()) + apply(release_pins()) + apply(recheck()) == 0U);

  state_of("big").condition = NodeCondition::unavailable;
  BOOST_TEST(answer(ask(8, 8 * gb)) == "a@work");
}

BOOST_FIXTURE_TEST_CASE(gathering_rule_only_jobs_that_can_be_pinned, Gathering) {
  Request array = ask(8, gb);
  array.array = true;
  BOOST_TEST(answer(array) == "no room");
  partition("a").exclusive_user = true;
  settings.topology.batch_partitions = {"a", "b"};
  BOOST_TEST(answer(ask(8, gb)) == "no room");
  partition("a").exclusive_user = false;
  BOOST_TEST(answer(ask(8, gb)) == "b@big");
}

BOOST_FIXTURE_TEST_CASE(plan_starts_rule_room_goes_by_priority_and_only_once, Gathering) {
  const JobId low = submit(ask(8, gb), 1);
  const JobId high = submit(ask(10, gb), 9);
  finish(brief);
  BOOST_TEST(apply(steer()) == 1U);
  BOOST_TEST(where(high) + " " + where(low) == "a@work b@big");
  BOOST_TEST(!mark_of(high).has("gathered"));
  BOOST_TEST(settle_and_steer() == 0U);
  BOOST_TEST(planned_in(low) == hour_s);
}

BOOST_FIXTURE_TEST_CASE(plan_bookings_rule_only_what_the_waiting_job_needs_is_kept, Gathering) {
  const JobId waiter = submit(ask(10, gb), 9);
  BOOST_TEST(planned_in(waiter) == hour_s - 1);
  // In an hour 12 CPUs are free, of which it can spare 2. Until then all 4 can be used.
  BOOST_TEST(answer(ask_for(2, day_s)) == "a@work");
  BOOST_TEST(answer(ask_for(3, hour_s)) == "b@big");
  BOOST_TEST(answer(ask_for(4, hour_s - 1)) == "a@work");

  const JobId behind = submit(ask_for(3, day_s), 5);
  BOOST_TEST(apply(steer()) == 0U);
  job(behind).priority = 10;
  apply(steer());
  BOOST_TEST(where(behind) == "a@work");
}

BOOST_FIXTURE_TEST_CASE(plan_bookings_rule_every_job_within_the_window_has_room_kept, Gathering) {
  const JobId first = submit(ask(8, gb), 9);
  const JobId second = submit(ask(16, gb), 8);
  BOOST_TEST(planned_in(first) == hour_s - 1);
  BOOST_TEST(planned_in(second) == 10 * hour_s - 1);
  BOOST_TEST(answer(ask_for(1, day_s)) == "b@big");
  settings.gather.window_hours = 9;
  BOOST_TEST(planned_in(second) == never);
  BOOST_TEST(answer(ask_for(1, day_s)) == "a@work");
}

BOOST_FIXTURE_TEST_CASE(plan_bookings_rule_reservations_and_slurms_own_plans_stand, Gathering) {
  const JobId id = submit(ask(8, gb), 5);
  const JobId other = submit_rival(6);
  finish(brief);
  queue.plans = {{.node = index_of("work"), .job = other, .priority = 6, .start_at = now + 60}};
  BOOST_TEST(planned_in(id) == 60 + hour_s);
  queue.plans.front().priority = 4;
  BOOST_TEST(steer().changes.size() == 1U);
  reservations = {{.name = "r", .start_at = now + 60, .parts = {{index_of("work"), 8}}}};
  BOOST_TEST(steer().changes.empty());
}

BOOST_FIXTURE_TEST_CASE(plan_bookings_rule_a_holding_node_is_used_until_slurm_plans_to, Gathering) {
  const JobId wide = submit(ask(32, gb), 9);
  const JobId narrow = submit(ask(8, gb), 1);
  finish(queue.jobs.front().id);
  running("big", 24, 2 * hour_s);
  queue.plans = {{.node = index_of("big"), .job = wide, .priority = 9, .start_at = now + 60}};
  BOOST_TEST(steer().changes.empty());
  queue.plans.front().start_at = now + 2 * hour_s;
  apply(steer());
  BOOST_TEST((where(narrow) == "b@big" && !mark_of(narrow).has("gathered")));
  BOOST_TEST(mark_of(wide).has("gathered"));
}

BOOST_FIXTURE_TEST_CASE(plan_bookings_rule_room_that_opens_between_plans_is_not_for_new_jobs,
                        Gathering) {
  submit(ask(12, gb), 9);
  Snapshot later = snapshot();
  const PlannedTable planned = table_of(later, {});
  finish(brief);
  later.nodes = snapshot().nodes;
  later.nodes_read_at = ++now;
  const PlannedTable table = table_of(later, planned);
  BOOST_TEST(sjp::place(table, ask_for(8, minute_s), now).pin == "big");
  // The reports still tell what is free.
  BOOST_TEST(free_on(later, table, index_of("work")).cpus == 12);
}

BOOST_FIXTURE_TEST_CASE(a_late_plan_keeps_its_room_and_newer_jobs_count_as_gathered, Gathering) {
  settings.gather.max_jobs = 5;
  submit(ask(12, gb), 9);
  const PlannedTable planned = table();
  BOOST_TEST(planned.load->places_to_gather == 4);
  finish(brief);
  submit(ask(16, gb));
  const Snapshot later = snapshot();
  const PlannedTable table = build_table(later, settings, planned, steering);
  BOOST_TEST(needs_new_plan(later, table, false));
  BOOST_TEST(table.load_as_read().room.free(index_of("work")).cpus == 12);
  BOOST_TEST(table.load->room.free(index_of("work")).cpus ==
             planned.load->room.free(index_of("work")).cpus);
  BOOST_TEST(table.load->places_to_gather == 3);
}

BOOST_FIXTURE_TEST_CASE(a_plan_of_another_cluster_is_not_applied_and_gathers_nothing, Gathering) {
  submit(ask(12, gb), 9);
  const PlannedTable planned = table();
  add_node("new", 16, 64 * gb, {"a"});
  const Snapshot later = snapshot();
  const PlannedTable table = build_table(later, settings, planned, steering);
  BOOST_TEST(needs_new_plan(later, table, false));
  BOOST_TEST((table.load->room == table.load_as_read().room));
  BOOST_TEST(table.load->places_to_gather == 0);
  BOOST_TEST(table_of(later, table).load->places_to_gather > 0);
}

BOOST_FIXTURE_TEST_CASE(unmanaged_jobs_rule_a_queue_that_is_too_long_goes_back_until_half_is_left,
                        Gathering) {
  settings.gather.max_jobs = 2;
  const std::array ids = {submit(ask(8, gb)), submit(ask(8, gb)), submit(ask(8, gb))};
  BOOST_TEST(where(ids[1]) + " " + where(ids[2]) == "b@big a");
  PlannedTable last;
  const auto steer_on = [&] {
    now += 200;
    last = table_of(snapshot(), last);
    return apply(sjp::steer(last, {}, 1000, now));
  };
  BOOST_TEST(steer_on() == 2U);
  BOOST_TEST(where(ids[0]) + " " + where(ids[1]) == "a,b a,b");
  finish(ids[2]);
  BOOST_TEST(steer_on() == 0U);
  BOOST_TEST(last.load->places_to_gather == 0);
  finish(ids[1]);
  steer_on();
  BOOST_TEST(where(ids[0]) == "b@big");
}

BOOST_FIXTURE_TEST_CASE(unmanaged_jobs_rule_a_job_goes_back_while_it_could_be_overtaken,
                        Gathering) {
  const JobId id = submit(ask(16, gb), 5);
  const JobId rival = submit_rival(6);
  BOOST_TEST(steer().changes.empty());
  job(rival).priority = 4;
  apply(steer());
  BOOST_TEST(where(id) == "a,b");
  BOOST_TEST(settle_and_steer() == 0U);

  // A rival that started at once still counts for an hour.
  job(rival).state = JobState::running;
  edit(rival, [&](JobDetail& job) { job.start_at = now; });
  BOOST_TEST(settle_and_steer() == 0U);
  while (steer().changes.empty() && now < never) now = steer().look_again_at;
  BOOST_TEST(now - job(rival).detail->start_at == hour_s);
  apply(steer());
  BOOST_TEST(where(id) == "b@big");
}

BOOST_FIXTURE_TEST_CASE(gathering_stops_rule_nothing_stays_gathered_without_a_daemon_to_move_it,
                        Gathering) {
  const JobId id = submit(ask(8, gb));
  steering = Steering::untried;
  BOOST_TEST(answer(ask(8, gb)) == "no room");
  BOOST_TEST(release_pins().changes.empty());
  steering = Steering::off;
  apply(release_pins());
  BOOST_TEST(where(id) == "a,b");
  BOOST_TEST(!mark_of(id).has("gathered"));
}

BOOST_FIXTURE_TEST_CASE(a_stop_releases_the_head_of_the_queue_first, Gathering) {
  submit(ask(8, gb), 1);
  const JobId high = submit(ask(8, gb), 9);
  BOOST_TEST((undo_all(queue, UndoScope::pins_and_limits, "", now).at(0).job == high));
}

BOOST_FIXTURE_TEST_CASE(a_gathered_job_that_is_held_or_changed_loses_its_pin, Gathering) {
  const JobId held = submit(ask(8, gb));
  const JobId changed = submit(ask(8, gb));
  job(held).reason = Reason::held;
  edit(changed, [](JobDetail& job) { job.request.partitions = {"a", "b"}; });
  now += minute_s;
  BOOST_TEST(apply(release_pins()) == 2U);
  BOOST_TEST(where(held) + " " + where(changed) == "a,b a,b");
  finish(brief);
  BOOST_TEST(settle_and_steer() == 0U);
}

BOOST_FIXTURE_TEST_CASE(claims_rule_a_held_job_keeps_nobody_from_its_node, Gathering) {
  const JobId id = submit(ask(12, gb), 5);
  Request held = ask(16, gb);
  held.nodelist = {"work"};
  held.held = true;
  job(enqueue(held, 0)).reason = Reason::held;
  finish(brief);
  settle_and_steer();
  BOOST_TEST(where(id) == "a@work");
}

BOOST_FIXTURE_TEST_CASE(a_job_that_a_cap_kept_out_is_gathered_once_it_clears, Gathering) {
  accounting.qos = {{.name = "normal", .cpu_caps = {.per_user = 20}}};
  edit(brief, [](JobDetail& job) { job.request.qos = "normal"; });
  Request request = ask(16, gb);
  request.qos = "normal";
  const JobId id = submit(request, 5);
  const PlannedTable capped = table();
  BOOST_TEST(!capped.plan->steers(id));
  finish(brief);
  BOOST_TEST(table_of(snapshot(), capped).plan->steers(id));
}

BOOST_FIXTURE_TEST_CASE(plan_bookings_rule_looks_past_the_end_of_a_reservation, Gathering) {
  reservations = {{.start_at = now + 2 * hour_s,
                   .end_at = now + 12 * hour_s,
                   .parts = {{index_of("work"), 4}}}};
  Request request = ask(16, gb);
  request.partitions = {"a"};
  BOOST_TEST(planned_in(submit(request, 5)) == 12 * hour_s);
}

BOOST_AUTO_TEST_CASE(stands_aside_rule_wherever_slurm_could_start_the_job) {
  const std::map<std::string, std::function<void(Gathering&)>> causes = {
      {"preempt", [](Gathering& rack) { rack.cluster.preempt_type = "qos"; }},
      {"OverSubscribe",
       [](Gathering& rack) {
         for (Partition& one : rack.cluster.partitions) one.over_subscribe = OverSubscribe::force;
       }},
      // 36 CPUs, each idle for 9 s in 300, are 2.25% of the 48.
      {"so short", [](Gathering& rack) {
         for (int count = 0; count < 9; ++count) rack.finish(rack.running("work", 4, hour_s));
       }}};
  for (const auto& [cause, bring_about] : causes) {
    Gathering rack;
    const JobId id = rack.submit(ask(16, gb), 5);
    BOOST_TEST(why_not_gathering(rack.table()) == "");
    bring_about(rack);
    BOOST_TEST(why_not_gathering(rack.table()).find(cause) != std::string::npos, cause);
    rack.settle_and_steer();
    BOOST_TEST(rack.where(id) == "a,b", cause);
    BOOST_TEST(rack.answer(ask(16, gb)) == "no room", cause);
  }
}

BOOST_FIXTURE_TEST_CASE(stands_aside_rule_bounds_the_jobs_that_are_gathered, Gathering) {
  settings.gather.max_jobs = 5000;
  BOOST_TEST(table().load->places_to_gather == 20);
  now += 5 * minute_s;
  BOOST_TEST(table().load->places_to_gather == 1500);
}

BOOST_FIXTURE_TEST_CASE(stands_aside_rule_frees_a_starved_job_beside_an_idle_node, Gathering) {
  const JobId id = submit(ask(16, gb), 5);
  // A claim that Slurm, for reasons of its own, never starts.
  Request tied = ask_for(16, 2 * day_s);
  tied.nodelist = {"work"};
  enqueue(tied, 9);
  finish(brief);
  finish({2});
  BOOST_TEST(settle_and_steer() == 0U);
  now += 4 * hour_s;
  settle_and_steer();
  BOOST_TEST(where(id) == "a,b");
}

BOOST_AUTO_TEST_SUITE_END()
