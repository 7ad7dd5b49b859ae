// sjpsim --on-slurm, on a real Slurm.
#include <boost/test/unit_test.hpp>

#include "tests/live/support/cluster.hpp"

using namespace sjp::live;

namespace {

const std::string sweep = "sjpsim --jobs 60 --sweep jobsize=0,100000 --seeds 2 --json";
const std::string on_slurm = " --on-slurm \"it's here\" --sbatch='-p main --mem=500'";

struct OneNode {
  Cluster cluster{{.machine = "NodeName=n1 CPUs=4 RealMemory=8000\nPartitionName=main Nodes=n1\n"}};
};

std::string arrays_in_queue() { return run("squeue -ho %F | sort -u | wc -l"); }

/// Leaves the command waiting for its array, which cannot start.
void start_held_sweep() {
  run("scontrol update partitionname=main state=down");
  run("(" + sweep + on_slurm + " >first.out 2>&1 & echo $! >pid; wait $!; echo $? >status) " +
      "</dev/null >/dev/null 2>&1 &");
  await("the array", [] { return arrays_in_queue() == "1"; });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(job_arrays, OneNode)

BOOST_AUTO_TEST_CASE(a_sweep_resumes_and_gives_what_one_machine_gives) {
  const std::string expected = run(sweep);
  start_held_sweep();
  run("kill -KILL $(cat pid)");
  // Had it submitted again, it would have said so.
  BOOST_TEST(run("(sleep 2; scontrol update partitionname=main state=up) & " + sweep + on_slurm) ==
             expected);

  await("an empty queue", [] { return arrays_in_queue() == "0"; });
  run("set -- it*/*.cbor; rm \"$1\"; truncate -s 40 \"$4\"");
  const Output mended = attempt(sweep + on_slurm);
  BOOST_TEST(mended.has("has 2 of 4 replicas to do"), mended.text);
  BOOST_TEST(mended.has(expected));
  BOOST_TEST(attempt(sweep + on_slurm + " --set PriorityWeightAge=5").has("has 4 of 4"));
}

BOOST_AUTO_TEST_CASE(tasks_that_fail_are_an_error) {
  start_held_sweep();
  run("scancel --partition=main");
  await("the command to end", [] { return attempt("test -s status").ok(); });
  BOOST_TEST(run("cat status") == "1");
  BOOST_TEST(attempt("cat first.out").has("4 replicas gave no result"));
}

BOOST_AUTO_TEST_CASE(tuning_gives_what_one_machine_gives) {
  const std::string tune = "sjpsim tune --jobs 60 --search-seeds 1 --seeds 2 --rounds 1 --json";
  BOOST_TEST(run(tune + on_slurm + " 2>/dev/null") == run(tune));
}

BOOST_AUTO_TEST_SUITE_END()
