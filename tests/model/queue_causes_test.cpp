#include "model/daemon/queue_causes.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// The one node of main is full, and the one of spare is idle.
struct FullMain : Rack {
  FullMain() {
    add_node("n1", 16, 64 * gb, {"main"});
    add_node("n2", 16, 64 * gb, {"spare"});
    run("n1", ask(16, gb));
  }

  std::string why(JobId id) const {
    const QueueCauses causes = causes_of(snapshot());
    const QueueCauses::Entry& entry = *causes.find(id);
    const auto& [behind, kept_for] = causes.subjects[entry.subject];
    return std::string(info_of(entry.cause).name) + ": " +
           (kept_for ? "job " + to_string(*kept_for) : behind);
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(queue_causes)

BOOST_FIXTURE_TEST_CASE(room_elsewhere_counts_only_for_a_job_that_would_be_let_in, FullMain) {
  Request request = ask(16, gb);
  request.qos = "normal";
  const JobId plain = enqueue(request);
  request.qos = "staff";
  const JobId staff = enqueue(request);
  partition("spare").allow_qos = {"staff"};
  BOOST_TEST(why(plain) == "full: ");
  BOOST_TEST(why(staff) == "partition: free room in the partition spare");
  partition("spare").max_time_s = minute_s;
  BOOST_TEST(why(staff) == "full: ");
}

BOOST_FIXTURE_TEST_CASE(room_is_kept_only_for_a_job_that_is_ahead, FullMain) {
  Request request = ask(16, gb);
  request.partitions = {"spare"};
  run("n2", ask(8, gb));
  const JobId wide = enqueue(request, 5);
  request.cpus_per_task = request.min_cpus = 1;
  const JobId small = enqueue(request, 1);
  BOOST_TEST(why(small) == "reserved: job " + to_string(wide));
  job(small).priority = 9;
  BOOST_TEST(why(small) == "latency: ");
}

BOOST_FIXTURE_TEST_CASE(gpus_beside_busy_cpus_are_idle_for_that_cause, FullMain) {
  cluster.nodes[index_of("n1")].capacity.gpus = 4;
  Request request = ask(2, gb);
  request.gpus = 1;
  enqueue(request);
  const CauseCounts counts = causes_of(snapshot()).counts;
  BOOST_TEST(counts.idle_gpus[Cause::full] == 1);
  BOOST_TEST(counts.idle_gpus[Cause::no_demand] == 3);
}

BOOST_FIXTURE_TEST_CASE(a_job_that_is_not_looked_at_is_not_given_the_needs_of_another, FullMain) {
  for (int node = 3; node <= 10'000; ++node) add_node("n" + std::to_string(node), 1, gb, {"spare"});
  JobId last;
  for (int kind = 1; kind <= 450; ++kind) last = enqueue(ask(1, 2 * gb + kind));
  BOOST_TEST(why(last) == "unexplained: not looked at, since the queue has over 400 kinds of job");
  job(last).reason = Reason::user_cpu_cap;
  BOOST_TEST(why(last) == "limit: a limit of its QOS, or of its partition's");
}

BOOST_AUTO_TEST_SUITE_END()
