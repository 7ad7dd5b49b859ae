// Rules `flex` and `pulse`.
#include "model/lending/loans.hpp"

#include <boost/test/unit_test.hpp>

#include "model/lending/capped_jobs.hpp"
#include "model/lending/flex_setup.hpp"
#include "model/lending/pulse.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// Two nodes of 16 CPUs and 64 GB, under a demand of 4 GB a CPU alone: phi is min(CPUs, GB / 4).
/// The user's cap is 8 CPUs, and they run on n1 with 32 GB.
struct Capped : Rack {
  Capped() {
    add_node("n1", 16, 64 * gb, {"main"});
    add_node("n2", 16, 64 * gb, {"main"});
    settings.policy.demand = {{4 * gb, 1}};
    settings.limits.mode = LimitsMode::flex;
    accounting.qos = {{.name = "flex"}, {.name = "normal", .cpu_caps = {.per_user = 8}}};
    accounting.associations = {
        {.account = "a", .user = "u", .uid = 1000, .qos = {"flex", "normal"}}};
    run("n1", mine(8, 32));
  }

  static Request mine(std::int32_t cpus, std::int64_t mem_gb, const std::string& qos = "normal") {
    Request request = ask(cpus, mem_gb * gb);
    request.account = "a";
    request.qos = qos;
    return request;
  }
  JobId capped(const Request& request, std::uint32_t priority = 1,
               Reason reason = Reason::user_cpu_cap) {
    const JobId id = enqueue(request, priority);
    job(id).reason = reason;
    return id;
  }

  Request of_user(std::uint32_t uid, std::uint32_t shares, std::int32_t cpus) {
    if (std::ranges::count(accounting.associations, uid, &Association::uid) == 0) {
      accounting.associations.push_back({.account = "a",
                                         .user = "u" + std::to_string(uid),
                                         .uid = uid,
                                         .shares = shares,
                                         .qos = {"flex", "normal"}});
    }
    Request request = mine(cpus, cpus);
    request.uid = uid;
    return request;
  }

  Qos& normal() { return accounting.qos[1]; }
  Qos& flex() { return accounting.qos[0]; }
  [[nodiscard]] double idle() const { return idle_share(snapshot(), table()); }
  [[nodiscard]] ChangeSet moves() const { return move_to_flex(snapshot(), table(), {}, now); }
  [[nodiscard]] ChangeSet reverts() const { return revert_flex(queue, settings.limits, now); }
  [[nodiscard]] Names worth_raising() const { return qos_worth_raising(snapshot(), table(), now); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(limit_help, Capped)

BOOST_AUTO_TEST_CASE(the_idle_share_is_phi_over_cpus) {
  // (8 + 16) / 32.
  BOOST_TEST(idle() == 0.75);
  // n2 keeps 15 CPUs but only 16 GB: (8 + 4) / 32.
  run("n2", ask(1, 48 * gb));
  BOOST_TEST(idle() == 0.375);
  // A job that waits for room counts, if asked, and a capped one never: (12 - 6) / 32.
  enqueue(ask(6, gb));
  capped(mine(4, 4));
  BOOST_TEST(idle() == 0.375);
  settings.limits.count_pending = true;
  BOOST_TEST(idle() == 0.1875);
}

BOOST_AUTO_TEST_CASE(flex_rule_moves_by_priority_while_there_is_room) {
  // n1 has 8 CPUs and n2 16. The first takes 12 of n2, the second 8 of n1, and 4 are too few.
  const JobId third = capped(mine(6, 6), 1);
  const JobId first = capped(mine(12, 12), 3);
  const JobId second = capped(mine(8, 8), 2);
  const ChangeSet plan = moves();
  BOOST_REQUIRE(apply(plan) == 2U);
  BOOST_TEST((plan.changes[0].job == first && plan.changes[1].job == second));
  BOOST_TEST(request_of(first).qos == "flex");
  BOOST_TEST(request_of(first).admin_comment == "sjp:qos=normal>flex;at=1000000");
  // Those that have moved keep their room until they start.
  BOOST_TEST(moves().changes.empty());
  BOOST_TEST(request_of(third).qos == "normal");
}

BOOST_AUTO_TEST_CASE(flex_rule_needs_the_idle_share) {
  capped(mine(4, 4));
  settings.limits.min_idle_share = 0.75;
  BOOST_TEST(moves().changes.size() == 1U);
  settings.limits.min_idle_share = 0.76;
  BOOST_TEST(moves().changes.empty());
}

BOOST_AUTO_TEST_CASE(loan_room_keeps_headroom_in_cpus_and_in_memory) {
  settings.limits.headroom = 0.5;
  // 24 of 32 CPUs and 96 of 128 GB are idle.
  capped(mine(9, 9));
  capped(mine(1, 33));
  BOOST_TEST(moves().changes.empty());
  capped(mine(8, 32));
  capped(mine(1, 1));
  BOOST_TEST(moves().changes.size() == 1U);
}

BOOST_AUTO_TEST_CASE(loan_room_is_none_that_a_job_under_its_cap_waits_for) {
  capped(mine(4, 4));
  // The user's own job would be capped too, once Slurm looked at it.
  enqueue(mine(20, 4));
  BOOST_TEST(moves().changes.size() == 1U);
  enqueue(of_user(1001, 1, 17));
  BOOST_TEST(moves().changes.empty());
}

BOOST_AUTO_TEST_CASE(loan_room_takes_in_several_nodes_and_gpus) {
  for (Node& node : cluster.nodes) node.capacity.gpus = 4;
  Request wide = mine(4, 4);
  wide.min_nodes = wide.max_nodes = 2;
  wide.gpus = 4;
  // All eight would leave no headroom.
  capped(wide, 2, Reason::running_cap);
  wide.gpus = 3;
  const JobId id = capped(wide, 1, Reason::running_cap);
  const ChangeSet plan = moves();
  BOOST_REQUIRE(plan.changes.size() == 1U);
  BOOST_TEST((plan.changes[0].job == id));
}

BOOST_AUTO_TEST_CASE(loan_turns_go_by_shares_and_not_by_who_has_most_jobs) {
  for (int count = 0; count < 10; ++count) {
    capped(of_user(1001, 1, 2), 9);
    capped(of_user(1002, 4, 2), 1);
  }
  std::map<std::uint32_t, int> loans;
  for (const JobChange& change : moves().changes) ++loans[request_of(change.job).uid];
  BOOST_TEST(loans[1001] == 2);
  BOOST_TEST(loans[1002] == 8);
}

BOOST_AUTO_TEST_CASE(loan_terms_lift_no_limit_that_forbids_the_job) {
  using enum TresLimit::Scope;
  const std::pair<const char*, std::function<void(Capped&)>> cases[] = {
      {"no jobs", [](Capped& rack) { rack.normal().limits.jobs_per_user = 0; }},
      {"no CPUs", [](Capped& rack) { rack.normal().cpu_caps.per_user = 0; }},
      {"blocked", [](Capped& rack) { rack.accounting.associations[0].limits.group_jobs = 0; }},
      {"too long", [](Capped& rack) { rack.normal().limits.max_wall_s = minute_s; }},
      {"too large", [](Capped& rack) { rack.normal().limits.others = {{user, "mem", false, gb}}; }},
      {"budget",
       [](Capped& rack) { rack.normal().limits.further = {{FurtherLimit::Key::grp_wall}}; }},
      {"run minutes",
       [](Capped& rack) { rack.normal().limits.others = {{user, "cpu", true, 9000}}; }},
      {"long loan", [](Capped& rack) { rack.settings.limits.max_loan_hours = 0.5; }}};
  for (const auto& [name, spoil] : cases) {
    Capped rack;
    rack.capped(mine(4, 4), 1, Reason::running_cap);
    BOOST_TEST(rack.moves().changes.size() == 1U, name);
    spoil(rack);
    BOOST_TEST(rack.moves().changes.empty(), name);
  }
}

BOOST_AUTO_TEST_CASE(the_flex_qos_sets_each_cap_that_an_association_has) {
  BOOST_TEST(flex_qos_commands(accounting, "loan")[0] == "sacctmgr add qos loan");
  accounting.associations[0].limits = {.jobs_per_user = 2,
                                       .others = {{TresLimit::Scope::group, "gres/gpu", false, 4}}};
  BOOST_TEST(flex_qos_commands(accounting, "loan")[0] ==
             "sacctmgr add qos loan MaxJobsPerUser=2000000000 GrpTRES=gres/gpu=2000000000");
}

BOOST_AUTO_TEST_CASE(flex_rule_keeps_within_the_flex_qos) {
  run("n2", mine(2, 2, "flex"));
  for (int count = 0; count < 3; ++count) capped(mine(4, 4));
  const auto moved_under = [&](const Qos& qos) {
    flex() = qos;
    flex().name = "flex";
    return moves().changes.size();
  };
  BOOST_TEST(moved_under({}) == 3U);
  // 2 + 4 + 4 = 10.
  BOOST_TEST(moved_under({.cpu_caps = {.per_user = 10}}) == 2U);
  BOOST_TEST(moved_under({.cpu_caps = {.per_account = 9}}) == 1U);
  BOOST_TEST(moved_under({.limits = {.group_cpus = 5}}) == 0U);
  BOOST_TEST(moved_under({.limits = {.cpus_per_job = 3}}) == 0U);
  BOOST_TEST(moved_under({.limits = {.jobs_per_user = 2}}) == 1U);
  BOOST_TEST(
      moved_under({.limits = {.others = {{TresLimit::Scope::user, "mem", false, 6 * gb}}}}) == 1U);
  BOOST_TEST(moved_under({.limits = {.max_wall_s = hour_s - 1}}) == 0U);
}

BOOST_FIXTURE_TEST_CASE(only_accounts_ignores_case_as_it_does_for_placing, Capped) {
  capped(mine(4, 16));
  settings.policy.only_accounts = {"A"};
  BOOST_TEST(moves().changes.size() == 1U);
}

BOOST_AUTO_TEST_CASE(flex_rule_leaves_what_it_may_not_or_cannot_help) {
  const std::pair<const char*, std::function<void(Capped&, JobId)>> cases[] = {
      {"association",
       [](Capped& rack, JobId) { rack.accounting.associations[0].qos = {"normal"}; }},
      {"partition", [](Capped& rack, JobId) { rack.partition("main").deny_qos = {"flex"}; }},
      {"partition's cap", [](Capped& rack, JobId) { rack.partition("main").qos = "normal"; }},
      {"no such QOS", [](Capped& rack, JobId) { rack.settings.limits.flex_qos_name = "x"; }},
      {"rollout", [](Capped& rack, JobId) { rack.settings.policy.only_accounts = {"b"}; }},
      {"other limit", [](Capped& rack, JobId id) { rack.job(id).reason = Reason::usage_limit; }},
      {"three nodes",
       [](Capped& rack, JobId id) { rack.edit(id, [](auto& job) { job.request.min_nodes = 3; }); }},
      {"age", [](Capped& rack, JobId) {
         rack.cluster.weighs_age = true;
         rack.flex().limits.further = {{FurtherLimit::Key::jobs_accrue_per_user}};
       }}};
  for (const auto& [name, spoil] : cases) {
    Capped rack;
    const JobId id = rack.capped(mine(4, 4));
    BOOST_TEST(rack.moves().changes.size() == 1U, name);
    spoil(rack, id);
    BOOST_TEST(rack.moves().changes.empty(), name);
  }
}

BOOST_AUTO_TEST_CASE(flex_rule_reverts_and_retries_on_time) {
  const JobId id = capped(mine(4, 4));
  apply(moves());
  now += 59;
  BOOST_TEST(reverts().changes.empty());
  BOOST_TEST(reverts().look_again_at == now + 1);
  now += 1;
  BOOST_REQUIRE(apply(reverts()) == 1U);
  BOOST_TEST(request_of(id).qos == "normal");
  BOOST_TEST(request_of(id).admin_comment == "sjp:unflexed=flex;at=1000060");

  job(id).evaluated_at = now + 1;
  now += 59;
  BOOST_TEST(moves().changes.empty());
  BOOST_TEST(moves().look_again_at == now + 1);
  now += 1;
  BOOST_TEST(apply(moves()) == 1U);

  settings.limits.mode = LimitsMode::off;
  BOOST_TEST(reverts().changes.size() == 1U);
  // A QOS that a person has set since stands.
  edit(id, [](JobDetail& job) { job.request.qos = "high"; });
  BOOST_TEST(reverts().changes.empty());
}

BOOST_AUTO_TEST_CASE(pulse_rule_wants_a_job_that_the_raised_cap_would_start) {
  // 8 in use + 9 > 2 x 8.
  capped(mine(9, 9));
  BOOST_TEST(worth_raising().empty());
  // 100 GB fit no node.
  capped(mine(1, 100));
  BOOST_TEST(worth_raising().empty());
  capped(mine(8, 8));
  BOOST_TEST(worth_raising() == Names{"normal"});
}

BOOST_AUTO_TEST_CASE(pulse_rule_counts_steps_in_a_row_then_pulses_and_rests) {
  Pulse pulse;
  std::vector<Time> raises;
  for (Time at = 0; at <= 1000; at += 15) {
    const double idle_now = at == 45 ? 0.24 : 0.25;
    if (pulse.step(settings.limits, idle_now, true, at) == Pulse::Action::raise)
      raises.push_back(at);
  }
  // The count starts afresh at 60, so the fifth step is at 120. After 60 + 300 s more, at 480,
  // five steps lead to 540; and so on to 960.
  BOOST_TEST(raises == (std::vector<Time>{120, 540, 960}));
}

BOOST_AUTO_TEST_CASE(pulse_rule_ends_early_when_the_machine_fills) {
  settings.limits.hysteresis = 1;
  Pulse pulse;
  BOOST_TEST((pulse.step(settings.limits, 0.5, true, 0) == Pulse::Action::raise));
  BOOST_TEST((pulse.step(settings.limits, 0.10, true, 15) == Pulse::Action::none));
  BOOST_TEST((pulse.step(settings.limits, 0.09, true, 30) == Pulse::Action::lower));
  BOOST_TEST(pulse.next_step_at(30) == 330);
  BOOST_TEST((pulse.step(settings.limits, 0.5, true, 329) == Pulse::Action::none));
  BOOST_TEST((pulse.step(settings.limits, 0.5, true, 330) == Pulse::Action::raise));
}

BOOST_AUTO_TEST_SUITE_END()
