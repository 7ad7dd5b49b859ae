// One submission.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "model/placement/submit_placer.hpp"
#include "model/slurm/job_size.hpp"
#include "model/util/strings.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Case {
  std::string name;
  std::function<void(Request&)> change;
  std::string answer;
};

void check(const Rack& rack, const Request& base, const std::vector<Case>& cases) {
  for (const Case& one : cases) {
    Request request = base;
    one.change(request);
    BOOST_TEST_INFO(one.name);
    BOOST_TEST(rack.answer(request) == one.answer);
  }
}

Rack unpinned_slim_fat() {
  Rack rack = Rack::slim_fat();
  rack.settings.pin.enabled = false;
  return rack;
}

/// With one demand of 4 GB a CPU, phi is min(free CPUs, free GB / 4).
Rack one_partition(const std::vector<std::pair<std::string, std::int64_t>>& nodes_gb) {
  Rack rack;
  rack.settings.policy.demand = {{4 * gb, 1}};
  for (const auto& [name, mem_gb] : nodes_gb) rack.add_node(name, 16, mem_gb * gb, {"a"});
  return rack;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(placing)

BOOST_AUTO_TEST_CASE(declines_rule_declines) {
  Rack rack = unpinned_slim_fat();
  rack.add_node("i1", 8, 64 * gb, {"interactive"});
  check(rack, ask(1, 32 * gb),
        {{"plain", [](Request&) {}, "fat1,fat2"},
         {"srun", [](Request& job) { job.batch = false; }, "not batch"},
         {"--gpus", [](Request& job) { job.gpus = 1; }, "gpu"},
         {"--reservation", [](Request& job) { job.reservation = "r"; }, "reservation"},
         {"-C", [](Request& job) { job.constraint = "ib"; }, "constraint"},
         {"--gres", [](Request& job) { job.gres = {{"fpga", 1}}; }, "constraint"},
         {"-N2", [](Request& job) { job.min_nodes = 2; }, "multi-node"},
         {"-N1-2", [](Request& job) { job.max_nodes = 2; }, "multi-node"},
         {"-n289", [](Request& job) { job.tasks = 289; }, "multi-node"},
         {"--mem=0", [](Request& job) { job.memory = Memory{}; }, "no memory"},
         {"no default", [](Request& job) { job.memory.reset(); }, "no memory"},
         {"hetjob", [](Request& job) { job.heterogeneous = true; }, "heterogeneous"},
         {"scrontab", [](Request& job) { job.cron = true; }, "cron"},
         {"-p", [](Request& job) { job.partitions = {"fat1", "interactive"}; }, "partition"},
         {"-w", [](Request& job) { job.nodelist = {"nowhere"}; }, "no usable node in --nodelist"},
         {"-w of two partitions", [](Request& job) { job.nodelist = {"node01", "node14"}; },
          "no partition holds those nodes"},
         {"too big", [](Request& job) { job.memory->mb = 9000 * gb; }, "no room"}});
  BOOST_TEST(place({}, ask(1, gb), 0).note == "no table");
}

BOOST_AUTO_TEST_CASE(declines_rule_only_accounts_knows_the_default_account) {
  Rack rack = unpinned_slim_fat();
  rack.settings.policy.only_accounts = {"pilot"};
  rack.accounting.associations = {
      {.account = "pilot", .user = "u", .uid = 1000, .is_default = true},
      {.account = "other", .user = "u", .uid = 1000}};
  check(rack, ask(1, 32 * gb),
        {{"default", [](Request&) {}, "fat1,fat2"},
         {"-A", [](Request& job) { job.account = "other"; }, "account"},
         {"unknown user", [](Request& job) { job.uid = 7; }, "account"}});
}

BOOST_AUTO_TEST_CASE(job_size_rule_sizes_a_job_as_slurm_will) {
  Cluster cluster{.default_memory = {.mb = 1000, .per_cpu = true}};
  Partition partition{.default_time_s = 600};
  const Node node{.capacity = {.cpus = 32, .mem_mb = 64000}, .sockets = 2, .threads_per_core = 2};
  const auto size = [&](const Request& request) {
    const Tres need = need_on(cluster, partition, node, request);
    return std::to_string(need.cpus) + "c " + std::to_string(need.mem_mb);
  };
  // Three threads take two cores, and memory follows: 4 x 1000.
  BOOST_TEST(size({.cpus_per_task = 3}) == "4c 4000");
  BOOST_TEST(time_limit_in(partition, {}) == 600);
  BOOST_TEST(size({.exclusive = true}) == "32c 32000");
  partition.default_memory = {.mb = 512};
  BOOST_TEST(size({.tasks = 2, .cpus_per_task = 3}) == "6c 512");
  // 10000 MB at 3000 a CPU needs 4; 5000 a CPU becomes twice the CPUs at 2500.
  partition.max_memory = {.mb = 3000, .per_cpu = true};
  BOOST_TEST(size(ask(1, 10000)) == "4c 10000");
  BOOST_TEST(size({.cpus_per_task = 2, .memory = Memory{5000, true}}) == "4c 10000");
  cluster.one_task_per_core = true;
  BOOST_TEST(size({.tasks = 3}) == "6c 512");
  cluster.allocation_unit = AllocationUnit::socket;
  BOOST_TEST(size({.cpus_per_task = 3}) == "16c 512");
  cluster.allocation_unit = AllocationUnit::cpu;
  BOOST_TEST(size({.cpus_per_task = 3}) == "3c 512");
}

BOOST_AUTO_TEST_CASE(job_size_rule_falls_back_when_the_buckets_partitions_lack_room) {
  Rack rack;
  rack.settings.pin.enabled = false;
  rack.add_node("s", 64, 64 * gb, {"slim"});
  rack.add_node("f", 64, 2048 * gb, {"fat"});
  rack.run("s", ask(58, 58 * gb));
  // Jobs of 4 to 7 CPUs share a typical job of 5, for which slim's 6 free CPUs are room.
  BOOST_TEST(rack.answer(ask(6, 3 * gb)) == "slim");
  BOOST_TEST(rack.answer(ask(7, 3 * gb)) == "fat");
}

BOOST_AUTO_TEST_CASE(user_partitions_rule_a_users_partitions_are_followed_or_replaced) {
  Rack rack = unpinned_slim_fat();
  Request request = ask(1, 32 * gb);
  request.partitions = {"slim1", "fat2"};
  BOOST_TEST(rack.place(request).note ==
             "placed=fat2;job=1c,32G,32.0G/c;v=1;asked=slim1,fat2;was=slim1,fat2");
  rack.settings.policy.user_partitions = UserChoice::ignore;
  BOOST_TEST(rack.answer(request) == "fat1,fat2");
}

BOOST_AUTO_TEST_CASE(user_nodes_rule_a_users_nodes_are_followed_or_dropped) {
  Rack rack = Rack::slim_fat();
  Request named = ask(1, 32 * gb);
  named.nodelist = {"node02"};
  Request excluding = ask(1, 32 * gb);
  excluding.exclude = {"node14", "node15", "node08"};
  BOOST_TEST(rack.answer(named) == "slim2");
  BOOST_TEST(applied(named, rack.place(named)).nodelist == Names{"node02"});
  BOOST_TEST(rack.answer(excluding) == "fat2");
  rack.settings.policy.user_nodes = UserChoice::ignore;
  BOOST_TEST(rack.answer(named) == "fat1,fat2");
  BOOST_TEST(applied(named, rack.place(named)).nodelist.empty());
  BOOST_TEST(applied(excluding, rack.place(excluding)).exclude.empty());
}

BOOST_AUTO_TEST_CASE(no_room_rule_without_room) {
  Rack rack = Rack::slim_fat();
  for (const Node& node : rack.cluster.nodes) rack.run(node.name, ask(node.capacity.cpus, gb));
  BOOST_TEST(*rack.place(ask(1, 32 * gb)).admin_comment == "sjp:skipped=no room");
  rack.settings.policy.always_place = true;
  BOOST_TEST(rack.place(ask(1, 32 * gb)).note ==
             "placed=fat1,fat2;job=1c,32G,32.0G/c;v=1;room=no;was=slim1");
}

BOOST_AUTO_TEST_CASE(one_edit_rule_sets_partitions_node_and_mark_after_the_sites_text) {
  Rack rack = one_partition({{"n1", 64}, {"n2", 256}});
  rack.add_node("n3", 16, 64 * gb, {"b"});
  rack.partition("a").priority_tier = 2;
  Request request = ask(8, 32 * gb);
  request.admin_comment = "ticket 7";
  const Request placed = applied(request, rack.place(request));
  // A partition that lacks the pinned node would get the job rejected, so b waits in `from`.
  BOOST_TEST(placed.partitions == Names{"a"});
  BOOST_TEST(placed.nodelist == Names{"n1"});
  BOOST_TEST(placed.admin_comment ==
             "ticket 7 sjp:pin=n1;from=a,b;job=8c,32G,4.0G/c;free=16c,64G;v=1;in=a;was=a");
}

BOOST_AUTO_TEST_CASE(may_pin_rule_what_rules_a_pin_out) {
  Rack rack = one_partition({{"n1", 64}, {"n2", 256}, {"n3", 1024}});
  rack.cluster.default_memory = {.mb = 4 * gb};
  rack.accounting.qos = {{.name = "capped", .cpu_caps = {.per_user = 8}}};
  Request running = ask(7, gb);
  running.qos = "capped";
  rack.run("n3", running);
  const Time now = rack.now;
  check(rack, ask(1, 4 * gb),
        {{"plain", [](Request&) {}, "a@n1"},
         {"no memory stated", [](Request& job) { job.memory.reset(); }, "a"},
         {"-w", [](Request& job) { job.nodelist = {"n1"}; }, "a"},
         {"--exclusive", [](Request& job) { job.exclusive = true; }, "a"},
         {"--hold", [](Request& job) { job.held = true; }, "a"},
         {"--dependency", [](Request& job) { job.conditional = true; }, "a"},
         {"--begin passed", [now](Request& job) { job.begin_at = now; }, "a@n1"},
         {"--begin ahead", [now](Request& job) { job.begin_at = now + 1; }, "a"},
         {"--array", [](Request& job) { job.array = true; }, "a"},
         {"-n2", [](Request& job) { job.tasks = 2; }, "a"},
         {"-n2 -N1", [](Request& job) { job.tasks = 2, job.max_nodes = 1; }, "a@n1"},
         {"7 + 1 of 8 CPUs", [](Request& job) { job.qos = "capped"; }, "a@n1"},
         {"7 + 2 of 8 CPUs",
          [](Request& job) { job.qos = "capped", job.tasks = 1, job.min_cpus = 2; }, "a"}});
}

BOOST_AUTO_TEST_CASE(best_node_rule_the_least_mismatch_among_the_finalists) {
  // For 2 CPUs and 16 GB:  n1 loses 16 - 12 = 4, n2 and n3 lose 16 - 14 = 2.
  // Of those two, n3 has 16 GB a CPU against the job's 8 (ln 2), and n2 has 32 (ln 4).
  Rack rack = one_partition({{"n1", 64}, {"n2", 512}, {"n3", 256}});
  Explanation why;
  BOOST_TEST(place(rack.table(), ask(2, 16 * gb), rack.now, &why).pin == "n3");
  BOOST_REQUIRE(why.nodes.size() == 3U);
  BOOST_TEST(fmt::format("{:.3f} {:.3f}", why.nodes[0].mismatch, why.nodes[0].loss) ==
             "0.693 2.000");
  BOOST_TEST((why.nodes[1].finalist && !why.nodes[2].finalist));
  // A gain of 2 makes n1 a finalist; its mismatch is ln 2 as well, so the lesser loss decides.
  rack.settings.pin.min_gain = 2;
  BOOST_TEST(rack.answer(ask(2, 16 * gb)) == "a@n3");
  rack.add_node("n0", 16, 256 * gb, {"a"});
  BOOST_TEST(rack.answer(ask(2, 16 * gb)) == "a@n0");
}

BOOST_AUTO_TEST_CASE(best_node_rule_no_pin_where_the_choice_hardly_matters) {
  BOOST_TEST(one_partition({{"n1", 64}}).answer(ask(1, 4 * gb)) == "a");
  // Equal losses, and ln(70 / 64) = 0.090 is under 0.1, while ln(71 / 64) = 0.104 is not.
  BOOST_TEST(one_partition({{"n1", 64}, {"n2", 70}}).answer(ask(1, 4 * gb)) == "a");
  BOOST_TEST(one_partition({{"n1", 64}, {"n2", 71}}).answer(ask(1, 4 * gb)) == "a@n1");
}

BOOST_AUTO_TEST_CASE(best_node_rule_only_the_highest_tier_with_room_is_searched) {
  Rack rack = one_partition({{"n1", 64}, {"n2", 256}});
  rack.add_node("n3", 16, 128 * gb, {"top"});
  rack.add_node("n4", 16, 512 * gb, {"top"});
  rack.partition("top").priority_tier = 2;
  BOOST_TEST(rack.answer(ask(1, 4 * gb)) == "top@n3");
}

BOOST_AUTO_TEST_CASE(time_aware_rule_time_aware_draws_long_jobs_together) {
  Rack rack = one_partition({{"n1", 64}, {"n2", 64}});
  rack.settings.pin.time_aware = true;
  Request half_hour = ask(1, 4 * gb);
  half_hour.time_limit_s = 1800;
  rack.run("n2", half_hour);
  // An hour's job: ln(3600 / 60) = 4.09 on idle n1, and ln(3600 / 1800) = 0.69 on n2.
  const Placement placement = rack.place(ask(1, 4 * gb));
  BOOST_TEST(placement.pin == "n2");
  BOOST_TEST(placement.note.ends_with(";time=0.69;busy=1800s"));
}

BOOST_AUTO_TEST_CASE(time_aware_rule_the_hooks_own_pins_count_for_30_seconds) {
  Rack rack = one_partition({{"n1", 64}, {"n2", 128}});
  rack.settings.pin.time_aware = true;
  Placer placer;
  const auto pin_after = [&](Seconds seconds, std::int64_t mem_mb) {
    rack.now += seconds;
    placer.set_table(rack.table());
    return placer.place(ask(1, mem_mb), rack.now).pin;
  };
  BOOST_TEST(pin_after(0, 8 * gb) == "n2");
  // ln 2 for memory on n2 is less than ln 60 for time on n1.
  BOOST_TEST(pin_after(29, 4 * gb) == "n2");
  BOOST_TEST(pin_after(30, 4 * gb) == "n1");
}

BOOST_AUTO_TEST_CASE(wait_pins_rule_waits_for_the_node_that_has_room_soonest) {
  Rack rack = one_partition({{"n1", 64}, {"n2", 64}});
  rack.settings.pin.wait_for_room = true;
  for (const auto& [node, limit_s] :
       {std::pair{"n1", 100}, {"n1", 900}, {"n2", 300}, {"n2", 400}}) {
    Request running = ask(8, gb);
    running.time_limit_s = limit_s;
    rack.run(node, running);
  }
  // 8 CPUs are free on n1 after 100 s. The next 8 come on n2 at 300 and 400, then n1 at 900.
  for (const char* expected : {"n1 100s", "n2 300s", "n2 400s", "n1 900s", " "}) {
    const MarkText mark = rack.mark_of(rack.submit(ask(8, gb)));
    BOOST_TEST(mark.text("pin") + " " + mark.text("eta") == expected);
  }
}

BOOST_AUTO_TEST_CASE(wait_pins_rule_a_tie_goes_to_the_higher_tier_and_then_the_name) {
  Rack rack = one_partition({{"n1", 64}});
  rack.settings.pin.wait_for_room = true;
  for (const char* name : {"n3", "n2"}) rack.add_node(name, 16, 64 * gb, {"top"});
  rack.partition("top").priority_tier = 2;
  for (const char* name : {"n1", "n2", "n3"}) rack.run(name, ask(16, gb));
  BOOST_TEST(rack.answer(ask(1, gb)) == "top@n2");
}

BOOST_AUTO_TEST_CASE(hook_never_waits_rule_a_failure_leaves_the_job_as_it_came) {
  Request request = ask(1, gb);
  request.admin_comment = "ticket 7";
  BOOST_TEST((applied(request, declined(request, Decline::error)) == request));
}

BOOST_AUTO_TEST_CASE(the_hook_obeys_the_mode) {
  Rack rack = one_partition({{"n1", 64}, {"n2", 256}});
  const auto in_mode = [&](Mode mode) {
    rack.settings.general.mode = mode;
    Placer placer;
    placer.set_table(rack.table());
    return applied(ask(1, 4 * gb), placer.place(ask(1, 4 * gb), rack.now));
  };
  BOOST_TEST((in_mode(Mode::observe) == ask(1, 4 * gb)));
  BOOST_TEST(in_mode(Mode::advise).admin_comment == "sjp:placed=a;job=1c,4G,4.0G/c;v=1");
  BOOST_TEST(in_mode(Mode::enforce).nodelist == Names{"n1"});
}

BOOST_AUTO_TEST_SUITE_END()
