#include "apps/sjpd/http/live_view.hpp"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "apps/sjpd/http/moments.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"
#include "tests/apps/sjpd/scenes.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// Physics holds 2 of the 32 CPUs, beside 6 of chemistry's on a1. Chemistry also fills b1.
struct TwoAccounts : Rack {
  TwoAccounts() {
    for (const char* name : {"a1", "a2"}) add_node(name, 8, 32 * gb, {"a"});
    for (const char* name : {"b1", "b2"}) add_node(name, 8, 32 * gb, {"b"});
    const auto of = [](const char* account, std::int32_t cpus, const char* partition) {
      Request request = ask(cpus, cpus * gb);
      request.account = account;
      request.partitions = {partition};
      return request;
    };
    edit(run("a1", of("physics", 2, "a")), [](JobDetail& job) { job.user = "alice"; });
    run("a1", of("chemistry", 6, "a"));
    run("b1", of("chemistry", 8, "b"));
    enqueue(of("physics", 8, "a"));
    Request on_a1 = of("chemistry", 8, "a");
    on_a1.nodelist = {"a1"};
    enqueue(on_a1);
    enqueue(of("chemistry", 8, "b"));
    reservations = {{.name = "both", .parts = {{.node = 1, .cpus = 8}, {.node = 3, .cpus = 4}}},
                    {.name = "late", .start_at = now + 1, .parts = {{.node = 2, .cpus = 8}}}};
  }

  [[nodiscard]] Json view(const ViewFilter& filter) const {
    return live_view(context_of(*this), filter, {});
  }

  [[nodiscard]] std::string listed(const ViewFilter& filter, const char* list,
                                   const char* field) const {
    Names values;
    const Json rows = view(filter)[list];
    for (const Json& row : rows)
      values.push_back(row[field].is_string() ? row[field].get<std::string>() : row[field].dump());
    return join(values);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(filters, TwoAccounts)

BOOST_AUTO_TEST_CASE(an_account_has_its_share_of_all_the_nodes) {
  const Json totals = view({.account = "physics"})["totals"];
  BOOST_TEST(totals["owned"]["cpus"].get<int>() == 2);
  BOOST_TEST(totals["allocated"]["cpus"].get<int>() == 16);
  BOOST_TEST(totals["capacity"]["cpus"].get<int>() == 32);
  BOOST_TEST(
      view({.partition = "b", .account = "chemistry"})["totals"]["owned"]["cpus"].get<int>() == 8);
  BOOST_TEST(listed({.account = "physics"}, "nodes", "node") == "a1");
}

BOOST_AUTO_TEST_CASE(pending_jobs_are_those_that_wait_for_the_nodes_named) {
  BOOST_TEST(listed({.node = "a1"}, "pending", "job") == "4,5");
  BOOST_TEST(listed({.node = "a2"}, "pending", "job") == "4");
  BOOST_TEST(listed({.node = "B[1-2]"}, "pending", "job") == "6");
  BOOST_TEST(listed({.account = "chemistry", .node = "a"}, "pending", "job") == "5");
  BOOST_TEST(listed({.partition = "a", .node = "b1"}, "pending", "job") == "");
}

BOOST_AUTO_TEST_CASE(a_reservation_counts_only_the_nodes_that_pass) {
  BOOST_TEST(listed({}, "reservations", "cpus") == "12,8");
  BOOST_TEST(listed({.partition = "a"}, "reservations", "cpus") == "8");
  BOOST_TEST(listed({.node = "b1"}, "reservations", "name") == "late");
}

BOOST_AUTO_TEST_CASE(a_filter_that_cannot_be_applied_is_left_out_with_the_reason) {
  for (const auto& [range, reason] : {std::pair{"a[1-", "a [ has no ]"},
                                      {"a1]", "a ] has no ["},
                                      {"a[2-1]", "runs backwards"},
                                      {"a[1-99999]", "more than"}}) {
    const Json all = view({.node = range});
    BOOST_TEST(all["refused"]["node"].get<std::string>().find(reason) != npos);
    BOOST_TEST(all["nodes"].size() == 4);
  }
  // The answer must not tell a user who has jobs from one who has none.
  BOOST_TEST(view({.user = "alice"}).dump() == view({.user = "nobody"}).dump());
  BOOST_TEST(view({.user = "alice"})["refused"].contains("user"));
}

BOOST_AUTO_TEST_CASE(a_moment_is_kept_while_it_is_asked_for_and_no_longer) {
  using std::chrono::minutes;
  Moments moments;
  RequestContext context = context_of(*this);
  Moments::Instant at;
  const std::string frozen = moments.keep(context, at);
  const std::string passed = moments.keep(context, at);
  for (int minute = 0; minute < 100; ++minute) {
    BOOST_TEST(moments.frozen(frozen, at).now == now);
    ++context.now;
    moments.keep(context, at);
    moments.drop_unwanted(at += minutes(1));
  }
  BOOST_CHECK_THROW((void)moments.frozen(passed, at), Error);
  moments.drop_unwanted(at += minutes(3));
  BOOST_CHECK_THROW((void)moments.frozen(frozen, at), Error);
  BOOST_TEST(context.status.causes.use_count() == 1);

  for (int page = 0; page < 1000; ++page) (void)moments.frozen(moments.keep(context, at), at);
  for (int page = 0; page < 1000; ++page) moments.keep(context, at);
  BOOST_TEST(context.status.causes.use_count() < 40);
}

BOOST_AUTO_TEST_SUITE_END()
