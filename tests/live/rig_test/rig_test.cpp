#include <boost/test/unit_test.hpp>

#include "tests/live/support/cluster.hpp"

using namespace sjp::live;

BOOST_AUTO_TEST_CASE(a_cluster_runs_jobs_apart_and_leaves_nothing) {
  {
    const Cluster cluster;
    BOOST_TEST(run("ip -brief link | cut -d' ' -f1") == "lo");
    await_field(submit("-w n2"), "State", "RUNNING");
    await("the job's process", [] { return attempt("grep -sx sleep /proc/*/comm").has("sleep"); });
  }
  BOOST_TEST(!attempt("grep -sE '^(sleep|slurm|munge)' /proc/*/comm").has("/comm"));
}
