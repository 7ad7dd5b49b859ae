// Rules `alternatives` and `keep-free`: sjp stays inside the site's own policy.
#include <boost/test/unit_test.hpp>

#include "model/daemon/queue_diff.hpp"
#include "model/placement/submit_placer.hpp"
#include "model/util/strings.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// `big` bills less for memory. The other three are alike.
struct Campus : Rack {
  Campus() {
    for (const char* name : {"cpu", "old", "older"})
      add_node(name + std::string("1"), 16, 64 * gb, {name});
    add_node("big1", 16, 512 * gb, {"big"});
    partition("big").billing_weights = "Mem=0.05G";
    settings.policy.score = "sparing";
    settings.pin.min_gain = 1000;
  }

  static Request routed(const char* partition, Request request) {
    request.routed_to = {partition};
    return request;
  }
  void declare(const Alternatives& alternatives) { settings.topology.alternatives = alternatives; }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(alternatives, Campus)

BOOST_AUTO_TEST_CASE(only_what_is_declared_for_the_sites_answer_is_offered) {
  const Request job = routed("cpu", ask(2, 4 * gb));
  BOOST_TEST(answer(job) == "cpu,old,older");
  settings.topology.only_alternatives = true;
  BOOST_TEST(answer(job) == "cpu");
  declare({{.from = {"cpu"}, .to = {"big"}}, {.from = {"old"}, .to = {"older"}}});
  BOOST_TEST(answer(job) == "cpu,big");
  BOOST_TEST(answer(ask(2, 4 * gb)) == "cpu,big");
  BOOST_TEST(answer(routed("old", ask(2, 4 * gb))) == "old,older");
  BOOST_TEST(answer(routed("big", ask(2, 4 * gb))) == "big");
  Request named = ask(2, 4 * gb);
  named.partitions = {"cpu"};
  BOOST_TEST(answer(named) == "cpu");
}

BOOST_AUTO_TEST_CASE(each_condition_holds_up_to_its_bound) {
  declare({{.from = {"cpu"},
            .to = {"big"},
            .min_mem_per_cpu = 4096,
            .max_mem_per_cpu = 8192,
            .max_time_s = hour_s}});
  BOOST_TEST(answer(ask(2, 8 * gb - 1)) == "cpu");
  BOOST_TEST(answer(ask(2, 8 * gb)) == "cpu,big");
  BOOST_TEST(answer(ask(2, 16 * gb)) == "cpu,big");
  BOOST_TEST(answer(ask(2, 16 * gb + 1)) == "cpu");
  Request longer = ask(2, 8 * gb);
  longer.time_limit_s = hour_s + minute_s;
  BOOST_TEST(answer(longer) == "cpu");
}

BOOST_AUTO_TEST_CASE(one_alternative_does_not_lead_to_the_next) {
  declare({{.from = {"cpu"}, .to = {"old"}}, {.from = {"old"}, .to = {"older"}}});
  const JobId job = submit(routed("cpu", ask(16, 4 * gb)));
  BOOST_TEST(where(job) == "cpu,old");
  for (const char* node : {"cpu1", "old1"}) run(node, ask(16, gb));
  now += day_s;
  apply(recheck());
  apply(widen_starved());
  BOOST_TEST(where(job) == "cpu,old");
}

BOOST_AUTO_TEST_CASE(a_rule_that_has_yet_to_run_is_waited_for) {
  partition("big").billing_weights = "";
  declare({{.from = {"cpu"}, .to = {"old"}}});
  Request job = ask(2, 4 * gb);
  job.rule_follows = true;
  BOOST_TEST(answer(job) == "site rule");
}

BOOST_AUTO_TEST_CASE(a_debug_partition_is_offered_only_when_asked_for) {
  add_node("d1", 16, 64 * gb, {"debug"});
  BOOST_TEST(answer(ask(2, 4 * gb)) == "cpu,old,older");
  declare({{.from = {"cpu"}, .to = {"debug"}}});
  BOOST_TEST(answer(ask(2, 4 * gb)) == "cpu,debug");
}

BOOST_AUTO_TEST_CASE(a_burst_leaves_the_share_free_and_a_job_that_does_not_start_goes_home) {
  declare({{.from = {"cpu"}, .to = {"big"}, .keep_free = 0.5}});
  BOOST_TEST(answer(ask(4, 4 * gb)) == "cpu");
  run("cpu1", ask(16, gb));
  Placer hook;
  hook.set_table(table());
  Names answers;
  // Two jobs of 4 CPUs leave 8 of 16.
  for (int job = 0; job < 3; ++job) answers.push_back(hook.place(ask(4, 4 * gb), now).pin + ".");
  BOOST_TEST(join(answers) == "big1.,big1.,.");
  Request array = ask(1, gb);
  array.array = true;
  BOOST_TEST(answer(array) == "no room");

  const JobId job = submit(ask(4, 4 * gb));
  BOOST_TEST(where(job) == "big@big1");
  now += settings.pin.release_after_s + 1;
  apply(release_pins());
  BOOST_TEST(where(job) == "cpu");
}

BOOST_AUTO_TEST_CASE(observe_mode_tells_a_users_partition_from_the_rules) {
  declare({{.from = {"cpu"}, .to = {"old"}}, {.from = {"big"}, .to = {"older"}}});
  Request named = ask(2, 4 * gb);
  named.partitions = {"cpu"};
  for (const Request& request :
       {named, routed("cpu", ask(2, 4 * gb)), routed("big", ask(2, 40 * gb))}) {
    const Names enforced = place(request).partitions;
    Rack watching = *this;
    watching.settings.general.mode = Mode::observe;
    BOOST_TEST(!observed(request, watching.settings).admin_comment);
    watching.settings.general.mark_in_observe = true;
    const Sighting before = {watching.snapshot(), watching.table()};
    watching.enqueue(applied(request, observed(request, watching.settings)));
    const auto foretold = std::get<PlacementEvent>(
        job_events(&before, {watching.snapshot(), watching.table()}, 0).at(1).what);
    BOOST_TEST((foretold.hypothetical && foretold.partitions == enforced), join(enforced));
  }
}

BOOST_AUTO_TEST_SUITE_END()
