#include "apps/sjpd/commands/views.hpp"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "apps/sjpd/commands/explain.hpp"
#include "apps/sjpd/http/live_view.hpp"
#include "apps/sjpd/http/metrics.hpp"
#include "model/util/error.hpp"
#include "tests/apps/sjpd/scenes.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// n1 has 30 CPUs free and memory for two of them. n2 is half reserved, and n3 is down.
struct ThreeNodes : Rack {
  ThreeNodes() {
    settings.policy.demand_median = 4096;
    for (const char* name : {"n1", "n2", "n3"}) add_node(name, 32, 128 * gb, {"main"});
    Request request = ask(2, 120 * gb);
    request.uid = 7;
    request.account = "physics";
    greedy = run("n1", request);
    edit(greedy, [](JobDetail& job) { job.user = job.name = "secret"; });
    reservations.push_back({.name = "course", .parts = {{.node = 1, .cpus = 16}}});
    state_of("n3").condition = NodeCondition::unavailable;
  }

  JobId greedy;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(views, ThreeNodes)

BOOST_AUTO_TEST_CASE(the_nodes_add_up_to_the_totals) {
  const RequestContext context = context_of(*this);
  BOOST_TEST(figures_of(context, 0).stranded_cpus == 30 - 2);
  BOOST_TEST(figures_of(context, 1).withheld.cpus == 16);
  BOOST_TEST(figures_of(context, 2).withheld.cpus == 32);
  const Json totals = status_view(context, {})["cluster"];
  BOOST_TEST(totals["free_cpus"].get<int>() == 30 + 16 + 0);
  BOOST_TEST(has(metrics_text(context), "\nsjp_stranded_cpus 28\n"));
}

BOOST_AUTO_TEST_CASE(old_figures_are_called_stale_when_the_hook_would) {
  RequestContext context = context_of(*this);
  for (const Seconds age_s : {10, 11}) {
    context.now = now + age_s;
    BOOST_TEST(status_view(context, {})["healthy"].get<bool>() == (age_s == 10));
    BOOST_TEST(place_view(context, ask(1, gb))["placed"].get<bool>() == (age_s == 10));
  }
}

BOOST_AUTO_TEST_CASE(before_the_first_read_the_cause_is_given) {
  RequestContext context{.status = {.settings = std::make_shared<Settings>()}};
  context.status.problems[Part::controller].text = "it is down";
  BOOST_TEST(status_view(context, {})["cluster"].is_null());
  BOOST_TEST(!has(metrics_text(context), "sjp_free_cpus"));
  BOOST_CHECK_EXCEPTION((void)nodes_view(context), Error,
                        [](const Error& error) { return has(error.what(), "it is down"); });
}

BOOST_AUTO_TEST_CASE(waits_are_a_histogram_for_each_partition) {
  RequestContext context = context_of(*this);
  BOOST_TEST(has(metrics_text(context), "sjp_wait_seconds_count{partition=\"main\"} 0\n"));
  for (const Time start_at : {1060, 1061, 999'999})
    context.status.counters.waits["main"].add({.eligible_at = 1000, .start_at = start_at});
  const std::string text = metrics_text(context);
  BOOST_TEST(has(text, "# TYPE sjp_wait_seconds histogram\n"));
  for (const char* line :
       {R"(_bucket{partition="main",le="60"} 1)", R"(_bucket{partition="main",le="604800"} 2)",
        R"(_bucket{partition="main",le="+Inf"} 3)", R"(_sum{partition="main"} 999120)"})
    BOOST_TEST(has(text, std::string("sjp_wait_seconds") + line + "\n"), line);
}

BOOST_AUTO_TEST_CASE(a_user_sees_only_their_own_jobs) {
  const RequestContext context = context_of(*this);
  BOOST_TEST(explain_view(context, greedy, {.only_uid = 7})["nodes"].get<std::string>() == "n1");
  BOOST_CHECK_THROW((void)explain_view(context, greedy, {.only_uid = 8}), Error);
}

BOOST_AUTO_TEST_CASE(names_show_only_where_allowed) {
  const RequestContext context = context_of(*this);
  for (const bool allowed : {false, true}) {
    BOOST_TEST(has(live_view(context, {}, {.sees_names = allowed}).dump(), "secret") == allowed);
    BOOST_TEST(has(explain_view(context, greedy, {.sees_names = allowed}).dump(), "secret") ==
               allowed);
  }
}

BOOST_AUTO_TEST_CASE(the_live_view_sends_a_page_of_the_nodes_that_pass) {
  for (int node = 4; node <= 60; ++node) add_node("m" + std::to_string(node), 8, gb, {"more"});
  const RequestContext context = context_of(*this);
  const Json last_page = live_view(context, {.first = 9999}, {});
  BOOST_TEST(last_page["map"].size() == 60);
  BOOST_TEST(last_page["nodes"].size() == 60 - 2 * 24);
  BOOST_TEST(live_view(context, {.partition = "main"}, {})["map"].size() == 3);
  BOOST_TEST(live_view(context, {.account = "physics"}, {})["map"].size() == 1);
}

BOOST_AUTO_TEST_CASE(a_mark_is_told_in_words) {
  const Names story = mark_story(parse_comment("sjp:released=n1;v=7;moved=a>b,c").mark);
  BOOST_TEST(story == (Names{"sjp had pinned it to n1, and released that pin.",
                             "While it waited, sjp moved it from a to b,c."}));
}

BOOST_AUTO_TEST_SUITE_END()
