// sjpctl forecast, on a real Slurm's queue.
#include <boost/test/unit_test.hpp>

#include "tests/live/support/cluster.hpp"

using namespace sjp::live;

namespace {

/// `query` is jq's, on what the command prints.
std::string forecast(const std::string& arguments, const std::string& query) {
  return run("sjpctl forecast --json " + arguments + " 2>/dev/null | jq -r " +
             sjp::shell_word(query));
}

/// Each job, with the whole hours until it starts.
std::string hours_until(const std::string& field, const std::string& arguments = "") {
  return forecast(arguments,
                  R"jq(.now_at as $now | [.jobs[] | "\(.job):\(.)jq" + field +
                      R"jq( | if . then (. - $now) / 3600 | round else "-" end)"] | join(" "))jq");
}

}  // namespace

BOOST_AUTO_TEST_CASE(it_tells_when_jobs_start_and_what_a_change_would_do) {
  const Cluster cluster({.machine = "NodeName=n1 CPUs=8 RealMemory=32000\n"
                                    "PartitionName=main Nodes=n1 Default=YES\n",
                         .conf = {"PriorityWeightAge=0", "PriorityWeightJobSize=10000"},
                         .cloud = true,
                         .sjpd = "observe",
                         .settings = {"cadence.queue_poll_interval=1"}});
  BOOST_TEST(run("sjpctl forecast 2>/dev/null") == "No job is pending.");
  const std::string empty_table = run("sjpctl forecast --parsable2 2>/dev/null");

  await_field(submit("-n8 -t 2:00:00"), "NodeList", "n1");
  submit("-n5 -t 1:00:00 --array=0-1");
  submit("-n8 -t 3:00:00");
  submit("-n1 -t 1:00:00 --hold");
  await("sjpd to see the queue", [] { return forecast("", ".jobs | length") == "4"; });
  BOOST_TEST(run("sjpctl forecast --parsable2 2>/dev/null | sed -n 1p") == empty_table);

  // The widest goes first, and no two of the others fit together.
  BOOST_TEST(hours_until("start_at") == "3:2 2_0:5 2_1:6 4:-");
  BOOST_TEST(hours_until("new_start_at", "--set PriorityFavorSmall=YES") == "3:4 2_0:2 2_1:3 4:-");
  BOOST_TEST(hours_until("start_at", "2") == "2_0:5 2_1:6");
  BOOST_TEST(forecast("3", ".jobs[0].priority") == job_field("3", "PriorityLong"));
  BOOST_TEST(attempt("sjpctl forecast --set PriorityFavorSmall=YES")
                 .has("2 jobs would start sooner and 1 later"));

  BOOST_TEST(attempt("sjpctl forecast 1").has("job 1 was not pending"));
  BOOST_TEST(attempt("sjpctl forecast --set PriorityWeightAg=1").status == 2);
  BOOST_TEST(attempt("sjpctl forecast --set pin.enabled=false").status == 2);
}
