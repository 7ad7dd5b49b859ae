// Rule `never-rejected`: a partition is offered only where it is known to be harmless.
#include <boost/test/unit_test.hpp>

#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// The user's default is account `lab` under `faculty`, and QOS `normal`. Both partitions suit.
Rack home_and_extra() {
  Rack rack;
  rack.add_node("n1", 16, 64 * gb, {"home"});
  rack.add_node("n2", 16, 64 * gb, {"extra"});
  rack.settings.pin.enabled = false;
  rack.settings.policy.tolerance = 100;
  rack.cluster.enforces_associations = true;
  rack.cluster.default_memory = {.mb = 1000, .per_cpu = true};
  rack.accounting.qos = {{.name = "normal"}, {.name = "part"}};
  rack.accounting.associations = {{.account = "faculty"},
                                  {.account = "lab", .parent = "faculty"},
                                  {.account = "lab", .user = "u", .uid = 1000, .is_default = true}};
  return rack;
}

struct Extra {
  std::string name;
  std::function<void(Rack&, Partition&)> change;
};

void check_each(const Request& request, const std::string& answer,
                const std::vector<Extra>& cases) {
  for (const Extra& one : cases) {
    Rack rack = home_and_extra();
    one.change(rack, rack.partition("extra"));
    BOOST_TEST_INFO(one.name);
    BOOST_TEST(rack.answer(request) == answer);
  }
}

Extra with_qos(std::string name, const Limits& limits) {
  return {std::move(name), [limits](Rack& rack, Partition& extra) {
            extra.qos = "part";
            rack.accounting.qos[1].limits = limits;
          }};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(rule_27)

BOOST_AUTO_TEST_CASE(what_admits_the_job_is_offered) {
  check_each(ask(3, 4 * gb), "home,extra",
             {{"nothing", [](Rack&, Partition&) {}},
              {"AllowAccounts", [](Rack&, Partition& extra) { extra.allow_accounts = {"lab"}; }},
              {"AllowQos", [](Rack&, Partition& extra) { extra.allow_qos = {"normal"}; }},
              {"MaxTime",
               [](Rack& rack, Partition& extra) {
                 extra.max_time_s = rack.partition("home").max_time_s = hour_s;
               }},
              {"unused default", [](Rack&, Partition& extra) { extra.default_time_s = 60; }},
              with_qos("roomy QOS", {.cpus_per_job = 3}),
              {"named in batch_partitions", [](Rack& rack, Partition& extra) {
                 extra.billing_weights = "CPU=2";
                 rack.settings.topology.batch_partitions = {"home", "extra"};
               }}});
}

BOOST_AUTO_TEST_CASE(what_could_get_the_job_rejected_is_not) {
  check_each(
      ask(3, 4 * gb), "home",
      {{"down", [](Rack&, Partition& extra) { extra.state = PartitionState::down; }},
       {"AllowGroups", [](Rack&, Partition& extra) { extra.allow_groups = {"staff"}; }},
       {"AllowAccounts", [](Rack&, Partition& extra) { extra.allow_accounts = {"other"}; }},
       {"DenyAccounts above",
        [](Rack& rack, Partition& extra) {
          rack.cluster.version = {23, 2};
          extra.deny_accounts = {"faculty"};
        }},
       {"DenyAccounts", [](Rack&, Partition& extra) { extra.deny_accounts = {"lab"}; }},
       {"DenyQos", [](Rack&, Partition& extra) { extra.deny_qos = {"normal"}; }},
       {"RootOnly", [](Rack&, Partition& extra) { extra.gated = true; }},
       {"MaxTime", [](Rack&, Partition& extra) { extra.max_time_s = hour_s - 60; }},
       {"MinNodes", [](Rack&, Partition& extra) { extra.min_nodes = 2; }},
       {"MaxCPUsPerNode", [](Rack&, Partition& extra) { extra.max_cpus_per_node = 2; }},
       {"MaxMemPerNode", [](Rack&, Partition& extra) { extra.max_memory = {.mb = gb}; }},
       {"small nodes", [](Rack& rack, Partition&) { rack.cluster.nodes[1].capacity.cpus = 2; }},
       {"unknown QOS", [](Rack&, Partition& extra) { extra.qos = "new"; }},
       with_qos("MaxTRESPerJob", {.cpus_per_job = 2}),
       with_qos("MaxWall", {.max_wall_s = 60}),
       with_qos("MaxSubmitJobs", {.further = {{FurtherLimit::Key::submit_jobs_per_user}}}),
       {"unknown user", [](Rack& rack, Partition&) { rack.accounting.associations.pop_back(); }},
       {"partition association",
        [](Rack& rack, Partition&) {
          rack.accounting.associations.push_back(
              {.account = "lab", .user = "u", .uid = 1000, .partition = "extra"});
        }},
       {"home's QOS overrides a limit", [](Rack& rack, Partition&) {
          rack.partition("home").qos = "part";
          rack.accounting.qos[0].limits.cpus_per_job = 2;
        }}});
}

BOOST_AUTO_TEST_CASE(what_would_change_the_job_or_its_terms_is_not) {
  check_each(
      {.uid = 1000, .cpus_per_task = 3}, "home",
      {{"DefMemPerCPU", [](Rack&, Partition& extra) { extra.default_memory = {2000, true}; }},
       {"MaxMemPerCPU", [](Rack&, Partition& extra) { extra.max_memory = {500, true}; }},
       {"DefaultTime", [](Rack&, Partition& extra) { extra.default_time_s = 60; }},
       {"threads", [](Rack& rack, Partition&) { rack.cluster.nodes[1].threads_per_core = 2; }},
       {"preemption", [](Rack&, Partition& extra) { extra.preempt_mode = "REQUEUE"; }},
       {"sharing", [](Rack&, Partition& extra) { extra.over_subscribe = OverSubscribe::force; }},
       {"billing", [](Rack&, Partition& extra) { extra.billing_weights = "CPU=2"; }}});
}

BOOST_AUTO_TEST_CASE(the_hooks_part_list_settles_groups) {
  Rack rack = home_and_extra();
  rack.partition("extra").allow_groups = {"staff"};
  Request request = ask(1, gb);
  request.group_partitions = {"home", "extra"};
  BOOST_TEST(rack.answer(request) == "home,extra");
  request.group_partitions = Names{};
  BOOST_TEST(rack.answer(request) == "partition");
}

BOOST_AUTO_TEST_CASE(a_queued_job_keeps_what_may_have_been_a_default) {
  Rack rack = home_and_extra();
  rack.partition("extra").default_memory = {2000, true};
  rack.run("n1", ask(16, gb));
  Request shown = ask(1, 0);
  shown.memory = Memory{1000, true};
  shown.admin_comment = "sjp:skipped=no room";
  const JobId defaulted = rack.enqueue(shown);
  shown.memory->mb = 1500;
  const JobId stated = rack.enqueue(shown);
  rack.apply(rack.recheck());
  BOOST_TEST(rack.where(defaulted) == "home");
  BOOST_TEST(rack.where(stated) == "extra");
}

BOOST_AUTO_TEST_CASE(being_on_the_users_list_does_not_show_that_a_partition_is_open) {
  Rack rack = home_and_extra();
  rack.partition("extra").gated = true;
  Request request = ask(1, gb);
  request.partitions = {"extra", "home"};
  BOOST_TEST(rack.answer(request) == "home");
  rack.partition("extra").gated = false;
  rack.partition("extra").allow_groups = {"staff"};
  BOOST_TEST(rack.answer(request) == "home");
  request.partitions = {"extra"};
  BOOST_TEST(rack.answer(request) == "extra");
}

BOOST_AUTO_TEST_CASE(a_users_list_is_not_narrowed_if_the_size_depends_on_the_choice) {
  Rack rack = home_and_extra();
  rack.cluster.nodes[1].threads_per_core = 2;
  // Three CPUs become four in extra; four stay four.
  Request request = ask(3, gb);
  request.partitions = {"home", "extra"};
  BOOST_TEST(rack.answer(request) == "partition");
  request.cpus_per_task = request.min_cpus = 4;
  BOOST_TEST(rack.answer(request) == "home,extra");
}

BOOST_AUTO_TEST_CASE(a_users_list_is_not_narrowed_if_the_choice_uses_up_submissions) {
  Rack rack = home_and_extra();
  rack.partition("extra").qos = "part";
  Request request = ask(1, gb);
  request.partitions = {"home", "extra"};
  BOOST_TEST(rack.answer(request) == "home,extra");
  rack.accounting.qos[1].limits.further = {{FurtherLimit::Key::submit_jobs_per_user}};
  BOOST_TEST(rack.answer(request) == "partition");
}

BOOST_AUTO_TEST_CASE(tasks_that_may_spread_keep_to_cores_of_their_own_kind) {
  Rack rack = home_and_extra();
  rack.cluster.nodes[1].threads_per_core = 2;
  // Spread as three and one, they would hold four CPUs and two.
  Request request = ask(1, gb);
  request.tasks = 4;
  request.max_nodes = 0;
  BOOST_TEST(rack.answer(request) == "home");
  request.max_nodes = 1;
  BOOST_TEST(rack.answer(request) == "home,extra");
}

BOOST_AUTO_TEST_CASE(mincpus_keeps_a_job_from_a_partition_that_caps_cpus_on_a_node) {
  Rack rack = home_and_extra();
  rack.partition("extra").max_cpus_per_node = 8;
  Request request = ask(1, gb);
  BOOST_TEST(rack.answer(request) == "home,extra");
  request.min_cpus = 5;
  BOOST_TEST(rack.answer(request) == "home");
}

BOOST_AUTO_TEST_SUITE_END()
