// Rule `flex`: which jobs get a loan, and of what room.
#include <boost/test/unit_test.hpp>

#include "model/edit/rollback.hpp"
#include "model/lending/gate.hpp"
#include "model/lending/loan_edits.hpp"
#include "tests/support/capped_rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Lent : CappedRack {
  Lent() { set_up(); }

  [[nodiscard]] ChangeSet ends() const {
    return end_loans(*snapshot().queue, settings.limits, now);
  }
  JobId run_on_loan(std::string_view node, Request request) {
    request.qos = "flex-normal";
    request.admin_comment = "sjp:qos=normal>flex-normal;at=999000";
    return run(node, request);
  }
};

using Spoiler = std::pair<const char*, std::function<void(Lent&, JobId)>>;

/// Each takes a loan away, under that name, even from a site that then runs the set-up again.
void check_refusals(std::initializer_list<Spoiler> cases) {
  for (const auto& [name, spoil] : cases) {
    Lent rack;
    const JobId id = rack.capped(Lent::mine(4, 4), 1, Reason::running_cap);
    BOOST_TEST(rack.loans().changes.size() == 1U, name);
    spoil(rack, id);
    rack.set_up();
    BOOST_TEST(rack.refusal(id) == name);
    BOOST_TEST(rack.loans().changes.empty(), name);
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(lending, Lent)

BOOST_AUTO_TEST_CASE(flex_rule_lends_by_priority_while_there_is_room) {
  // 24 CPUs are idle, and a tenth of the 32 stays so.
  const JobId third = capped(mine(6, 6), 1);
  const JobId first = capped(mine(8, 8), 3);
  const JobId second = capped(mine(8, 8), 2);
  const ChangeSet plan = loans();
  BOOST_REQUIRE(apply(plan) == 2U);
  BOOST_TEST((plan.changes[0].job == first && plan.changes[1].job == second));
  BOOST_TEST(request_of(first).qos == "flex-normal");
  BOOST_TEST(request_of(first).admin_comment == "sjp:qos=normal>flex-normal;at=1000000");
  // Those that have a loan keep their room until they start.
  BOOST_TEST(refusal(third) == "kept_back");
}

BOOST_AUTO_TEST_CASE(flex_rule_needs_the_idle_share) {
  capped(mine(4, 4));
  settings.limits.min_idle_share = 0.75;
  BOOST_TEST(loans().changes.size() == 1U);
  settings.limits.min_idle_share = 0.76;
  BOOST_TEST(loans().changes.empty());
}

BOOST_AUTO_TEST_CASE(loan_room_keeps_headroom_in_cpus_and_in_memory) {
  settings.limits.headroom = 0.6;
  // 24 of 32 CPUs and 96 of 128 GB are idle.
  capped(mine(5, 5));
  capped(mine(1, 20));
  BOOST_TEST(loans().changes.empty());
  capped(mine(4, 19));
  capped(mine(1, 1));
  BOOST_TEST(loans().changes.size() == 1U);
}

BOOST_AUTO_TEST_CASE(loan_room_is_none_that_a_job_under_its_caps_waits_for) {
  capped(mine(4, 4));
  // The user's own job would be capped too, once Slurm looked at it.
  job(enqueue(mine(8, 4))).reason = Reason::priority;
  BOOST_TEST(loans().changes.size() == 1U);
  for (const std::uint32_t uid : {1001U, 1002U, 1003U}) enqueue(of_user(uid, 1, 6));
  BOOST_TEST(loans().changes.empty());
}

BOOST_AUTO_TEST_CASE(loan_room_takes_in_several_nodes_gpus_and_features) {
  for (Node& node : cluster.nodes) node.capacity.gpus = 4;
  cluster.nodes[1].features = {"fast"};
  Request wide = mine(4, 4);
  wide.min_nodes = wide.max_nodes = 2;
  wide.gpus = 4;
  // All eight would leave no headroom.
  const JobId all = capped(wide, 3, Reason::running_cap);
  wide.gpus = 3;
  const JobId most = capped(wide, 2, Reason::running_cap);
  Request fast = mine(1, 1);
  fast.constraint = "fast";
  const JobId constrained = capped(fast);
  BOOST_TEST(refusal(all) == "kept_back");
  BOOST_TEST(refusal(most) == "none");
  BOOST_TEST(refusal(constrained) == "none");
}

BOOST_AUTO_TEST_CASE(loans_of_a_day_or_more_hold_a_small_share) {
  Request week = mine(2, 2);
  week.time_limit_s = 7 * day_s;
  for (int count = 0; count < 10; ++count) capped(week);
  BOOST_TEST(loans().changes.size() == 4U);
  BOOST_TEST(info_of(report.refusals.rbegin()->second).name == "long_loans");
}

BOOST_AUTO_TEST_CASE(short_runs_earn_more_loans_with_long_limits_but_only_half_a_partition) {
  Lending lending;
  for (int count = 0; count < 3; ++count) finish(run("n2", mine(1, 1)));
  (void)lending.decide({Rack().snapshot(), table()});
  Request day = mine(2, 2);
  day.time_limit_s = day_s;
  for (int count = 0; count < 12; ++count) capped(day);
  BOOST_TEST(loans().changes.size() == 4U);
  BOOST_TEST(lending.decide({snapshot(), table(), 1000}).changes.size() == 8U);
}

BOOST_AUTO_TEST_CASE(what_is_kept_back_follows_how_demand_has_lately_risen) {
  // Every six hours, half of the CPUs are wanted for an hour.
  Demand calm;
  Demand bursty;
  for (Time at = 0; at < 7 * day_s; at += Demand::step_s) {
    calm.record({0.25, 0, 0}, at);
    bursty.record({at % (6 * hour_s) < hour_s ? 0.75 : 0.25, 0, 0}, at);
  }
  BOOST_TEST(calm.likely_rise(5 * hour_s)[0] == 0);
  BOOST_TEST(bursty.likely_rise(10 * minute_s)[0] == 0);
  BOOST_TEST(bursty.likely_rise(5 * hour_s)[0] == 0.5);
}

BOOST_AUTO_TEST_CASE(loan_turns_go_by_shares_and_not_by_who_has_most_jobs) {
  for (int count = 0; count < 10; ++count) {
    capped(of_user(1001, 1, 2), 9);
    capped(of_user(1002, 4, 2), 1);
  }
  std::map<std::uint32_t, int> counts;
  for (const JobChange& change : loans().changes) ++counts[request_of(change.job).uid];
  BOOST_TEST(counts[1001] == 2);
  BOOST_TEST(counts[1002] == 8);
}

BOOST_AUTO_TEST_CASE(a_job_that_alone_is_above_a_limit_gets_no_loan) {
  using enum TresLimit::Scope;
  check_refusals(
      {{"above_limit", [](Lent& rack, JobId) { rack.normal().limits.jobs_per_user = 0; }},
       {"above_limit", [](Lent& rack, JobId) { rack.normal().cpu_caps.per_user = 3; }},
       {"above_limit", [](Lent& rack, JobId) { rack.user().limits.group_jobs = 0; }},
       {"above_limit", [](Lent& rack, JobId) { rack.normal().limits.max_wall_s = minute_s; }},
       {"above_limit",
        [](Lent& rack, JobId) { rack.normal().limits.others = {{user, "mem", false, gb}}; }}});
}

BOOST_AUTO_TEST_CASE(there_is_no_loan_where_a_term_could_not_be_kept) {
  using enum FurtherLimit::Key;
  check_refusals(
      {{"budget", [](Lent& rack, JobId) { rack.normal().limits.further = {{grp_wall, "", 9}}; }},
       {"budget",
        [](Lent& rack, JobId) { rack.normal().limits.further = {{grp_tres_mins, "cpu", 200}}; }},
       {"group_limit", [](Lent& rack, JobId) { rack.normal().limits.group_cpus = 20; }},
       {"other_term",
        [](Lent& rack, JobId) {
          rack.normal().limits.others = {{TresLimit::Scope::user, "cpu", true, 9000}};
        }},
       {"submit_cap",
        [](Lent& rack, JobId) { rack.normal().limits.further = {{submit_jobs_per_user, "", 2}}; }},
       {"accrual",
        [](Lent& rack, JobId) {
          rack.cluster.weighs_age = true;
          rack.normal().limits.further = {{jobs_accrue_per_user, "", 5}};
        }},
       {"not_requeued", [](Lent& rack, JobId id) {
          rack.cluster.preempt_type = "qos";
          rack.settings.limits.recall = true;
          rack.edit(id, [](JobDetail& job) { job.request.requeues = false; });
        }}});
}

BOOST_AUTO_TEST_CASE(every_other_refusal_has_its_name) {
  check_refusals(
      {{"too_long", [](Lent& rack, JobId) { rack.settings.limits.max_loan_hours = 0.5; }},
       {"not_listed", [](Lent& rack, JobId) { rack.settings.policy.only_accounts = {"b"}; }},
       {"not_listed", [](Lent& rack, JobId) { rack.settings.limits.lend_from = {"high"}; }},
       {"allow_qos", [](Lent& rack, JobId) { rack.partition("main").deny_qos = {"flex-normal"}; }},
       {"partition",
        [](Lent& rack, JobId) { rack.partition("main").state = PartitionState::down; }},
       {"array_task",
        [](Lent& rack, JobId id) {
          rack.cluster.preempt_type = "qos";
          rack.cluster.version = {22, 5};
          rack.settings.limits.recall = true;
          rack.edit(id, [](JobDetail& job) { job.request.array = true; });
        }},
       {"association", [](Lent& rack, JobId) { rack.user().partition = "main"; }},
       {"kind",
        [](Lent& rack, JobId id) { rack.edit(id, [](auto& job) { job.request.cron = true; }); }},
       {"no_room", [](Lent& rack, JobId id) {
          rack.edit(id, [](auto& job) { job.request.nodelist = {"n2"}; });
          rack.run("n2", ask(14, gb));
        }}});
}

BOOST_AUTO_TEST_CASE(loans_are_made_under_a_partitions_qos_and_under_allow_qos) {
  normal().cpu_caps = {};
  accounting.qos.push_back({.name = "part", .cpu_caps = {.per_user = 8}});
  partition("main").qos = "part";
  partition("main").allow_qos = {"normal"};
  const JobId id = capped(mine(4, 4));
  BOOST_TEST(refusal(id) == "not_set_up");
  set_up();
  BOOST_TEST(refusal(id) == "none");
  BOOST_TEST(twin().has_flag("OverPartQOS"));
}

BOOST_AUTO_TEST_CASE(a_loan_keeps_only_the_partition_whose_room_was_checked) {
  add_node("s1", 16, 64 * gb, {"special"});
  settings.topology.exclude_partitions = {"special"};
  Request request = mine(4, 4);
  request.partitions = {"special", "main"};
  const JobId id = capped(request);
  apply(loans());
  BOOST_TEST(where(id) == "main");
  now += minute_s;
  apply(ends());
  BOOST_TEST(request_of(id).partitions == request.partitions);
}

BOOST_AUTO_TEST_CASE(a_colleague_whom_loans_keep_at_the_accounts_cap_is_owed_one) {
  account().limits.group_cpus = 20;
  const Request colleagues = of_user(1001, 1, 8);
  set_up();
  run_on_loan("n2", mine(8, 8));
  run_on_loan("n2", mine(4, 4));
  // No room is kept back from a job that is under its caps but for loans.
  settings.limits.headroom = 0.3;
  const JobId id = capped(colleagues, 1, Reason::running_cap);
  const JobId own = capped(mine(1, 1), 9);
  apply(loans());
  BOOST_TEST(mark_of(id).has("owed"));
  BOOST_TEST(request_of(own).qos == "normal");

  // No loan could make up for a cap on run minutes.
  account().limits.others = {{TresLimit::Scope::group, "cpu", true, 9000}};
  BOOST_TEST(refusal(own) == "shared_cap");
}

BOOST_AUTO_TEST_CASE(each_task_of_a_large_array_can_be_lent_in_one_round) {
  for (int node = 3; node < 30; ++node) add_node("n" + std::to_string(node), 16, 64 * gb, {"main"});
  edit(capped(mine(1, 1)), [](JobDetail& job) {
    job.request.array = true;
    for (std::uint32_t task = 0; task < 300; ++task) job.queued_tasks.push_back(task);
  });
  BOOST_TEST(loans().changes.size() == 300U);
}

BOOST_AUTO_TEST_CASE(flex_rule_keeps_within_caps_on_the_twin) {
  run_on_loan("n2", mine(2, 2));
  for (int count = 0; count < 3; ++count) capped(mine(4, 4));
  const auto lent_under = [&](Qos caps) {
    caps.name = "flex-normal";
    twin() = caps;
    return loans().changes.size();
  };
  BOOST_TEST(lent_under({}) == 3U);
  // 2 + 4 + 4 = 10.
  BOOST_TEST(lent_under({.cpu_caps = {.per_user = 10}}) == 2U);
  BOOST_TEST(lent_under({.cpu_caps = {.per_account = 9}}) == 1U);
  BOOST_TEST(lent_under({.limits = {.group_cpus = 5}}) == 0U);
  BOOST_TEST(lent_under({.limits = {.jobs_per_user = 2}}) == 1U);
  BOOST_TEST(lent_under({.limits = {.others = {{TresLimit::Scope::user, "mem", false, 6 * gb}}}}) ==
             1U);
}

BOOST_AUTO_TEST_CASE(only_accounts_ignores_case_as_it_does_for_placing) {
  capped(mine(4, 16));
  settings.policy.only_accounts = {"A"};
  BOOST_TEST(loans().changes.size() == 1U);
}

BOOST_AUTO_TEST_CASE(flex_rule_reverts_and_retries_on_time) {
  const JobId id = capped(mine(4, 4));
  apply(loans());
  now += 59;
  BOOST_TEST(ends().changes.empty());
  BOOST_TEST(ends().look_again_at == now + 1);
  now += 1;
  BOOST_REQUIRE(apply(ends()) == 1U);
  BOOST_TEST(request_of(id).qos == "normal");
  BOOST_TEST(request_of(id).admin_comment == "sjp:unflexed=flex-normal;at=1000060");

  job(id).evaluated_at = now + 1;
  now += 59;
  BOOST_TEST(refusal(id) == "returned");
  BOOST_TEST(loans().look_again_at == now + 1);
  now += 1;
  BOOST_TEST(apply(loans()) == 1U);

  settings.limits.mode = LimitsMode::off;
  BOOST_TEST(ends().changes.size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_loan_ends_at_once_with_a_requeue_or_with_the_twin) {
  const std::pair<const char*, std::function<void(JobDetail&)>> cases[] = {
      {"normal", [](JobDetail& job) { job.restarts = 1; }},
      {"normal", [](JobDetail& job) { job.request.qos.clear(); }},
      // A QOS that a person has set since stands.
      {"high", [](JobDetail& job) { job.request.qos = "high"; }}};
  for (const auto& [qos, change] : cases) {
    Lent rack;
    const JobId id = rack.capped(mine(4, 4));
    rack.apply(rack.loans());
    rack.edit(id, change);
    rack.apply(rack.ends());
    BOOST_TEST(rack.request_of(id).qos == qos);
    BOOST_TEST(!rack.mark_of(id).has("qos"));
  }
}

BOOST_AUTO_TEST_CASE(a_job_can_borrow_again_after_a_crash_but_not_after_an_undo) {
  for (const auto& [scope, name] : {std::pair(UndoScope::everything, "none"),
                                    std::pair(UndoScope::everything_for_good, "undone")}) {
    Lent rack;
    Request request = mine(4, 4);
    request.partitions = {"main", "other"};
    request.admin_comment = "sjp:placed=main,other;was=main";
    const JobId id = rack.capped(request);
    rack.apply(undo_job(rack.job(id), scope, now).value());
    rack.now += hour_s;
    BOOST_TEST(rack.refusal(id) == name);
  }
}

BOOST_AUTO_TEST_CASE(the_hook_counts_loans_against_a_cap_on_submissions) {
  normal().limits.further = {{FurtherLimit::Key::submit_jobs_per_user, "", 4}};
  SubmitGate gate;
  BOOST_TEST(gate.why_too_many(table(), mine(1, 1), 9, now) == "");
  run_on_loan("n2", mine(2, 2));
  BOOST_TEST(gate.why_too_many(table(), mine(1, 1), 3, now) != "");
  BOOST_TEST(gate.why_too_many(table(), mine(1, 1), 2, now) == "");
  // The table has not seen those two yet.
  BOOST_TEST(gate.why_too_many(table(), mine(1, 1), 1, now) ==
             "the QOS normal has MaxSubmitJobsPerUser=4, and 4 jobs count against it, 1 of them on "
             "loan");
  BOOST_TEST(gate.why_too_many(table(), of_user(1001, 1, 1), 4, now) == "");
}

BOOST_AUTO_TEST_SUITE_END()
