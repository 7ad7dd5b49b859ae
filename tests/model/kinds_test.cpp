// Rules `features` and `partitions-only`, and jobs that are sized by their GPUs.
#include <boost/test/unit_test.hpp>

#include "model/slurm/tres_parse.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct TwoRacks : Rack {
  TwoRacks() {
    add_node("a1", 16, 64 * gb, {"a"}).features = {"old"};
    add_node("a2", 16, 64 * gb, {"a"}).features = {"new", "ib"};
    add_node("b1", 16, 64 * gb, {"b"}).features = {"new"};
    add_node("b2", 16, 64 * gb, {"b"}).features = {"new"};
    settings.policy.score = "sparing";
    settings.policy.features = settings.policy.layouts = settings.policy.multi_node = true;
  }

  static Request with(std::string constraint, std::string prefer = "") {
    Request request = ask(2, 4 * gb);
    request.constraint = std::move(constraint);
    request.prefer = std::move(prefer);
    return request;
  }
  static Request mpi(std::int32_t tasks, std::int32_t nodes) {
    Request request = ask(1, gb);
    request.memory->per_cpu = true;
    request.tasks = tasks;
    request.min_nodes = request.max_nodes = nodes;
    return request;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(kinds_of_job, TwoRacks)

BOOST_AUTO_TEST_CASE(each_is_declined_until_its_setting_is_on) {
  settings.policy = {};
  Request hinted = ask(2, gb);
  hinted.has_layout = true;
  for (const Request& request : {with("new"), with("", "new"), hinted})
    BOOST_TEST(answer(request) == "constraint");
  BOOST_TEST(answer(mpi(32, 2)) == "multi-node");
}

BOOST_AUTO_TEST_CASE(only_nodes_with_the_features_count) {
  BOOST_TEST(answer(with("new")) == "a,b");
  BOOST_TEST(answer(with("new&ib")) == "a");
  BOOST_TEST(answer(with("old|ib")) == "a");
  for (const char* constraint : {"absent", "[old|new]", "new*2"})
    BOOST_TEST(answer(with(constraint)) == "constraint", constraint);
  run("a2", ask(16, gb));
  BOOST_TEST(answer(with("ib")) == "no room");
  cluster.nodes[index_of("a1")].changes_features = true;
  BOOST_TEST(answer(with("old")) == "constraint");
}

BOOST_AUTO_TEST_CASE(a_preference_is_never_traded_for_a_partition) {
  BOOST_TEST(answer(with("", "new")) == "a,b");
  BOOST_TEST(answer(with("", "ib")) == "a");
}

BOOST_AUTO_TEST_CASE(a_layout_goes_only_to_nodes_like_its_own) {
  Request hinted = ask(2, gb);
  hinted.has_layout = true;
  BOOST_TEST(answer(hinted) == "a,b");
  cluster.nodes[index_of("b2")].sockets = 2;
  BOOST_TEST(answer(hinted) == "a");
}

BOOST_AUTO_TEST_CASE(several_nodes_keep_their_partition_and_gain_those_with_room) {
  BOOST_TEST(answer(mpi(32, 2)) == "a,b");
  BOOST_TEST(answer(mpi(24, 0)) == "a,b");
  BOOST_TEST(answer(mpi(33, 0)) == "multi-node");
  const JobId in_the_way = run("b1", ask(9, gb));
  // 7 and 16 CPUs are free there.
  BOOST_TEST(answer(mpi(23, 0)) == "a,b");
  BOOST_TEST(answer(mpi(24, 0)) == "a");
  run("a1", ask(16, gb));
  BOOST_TEST(answer(mpi(23, 0)) == "a,b");
  const JobId first = submit(mpi(32, 2), 9);
  const JobId second = submit(mpi(32, 2), 5);
  BOOST_TEST(mark_of(first).text("skipped") == "no room");
  finish(in_the_way);
  apply(recheck());
  BOOST_TEST(where(first) == "a,b");
  BOOST_TEST(where(second) == "a");
}

BOOST_AUTO_TEST_CASE(a_partition_that_would_narrow_the_nodes_is_not_added) {
  partition("b").max_nodes = 1;
  BOOST_TEST(answer(mpi(8, 0)) == "a");
  partition("b").max_nodes = no_cap;
  partition("b").min_nodes = 2;
  BOOST_TEST(answer(mpi(8, 0)) == "a");
  BOOST_TEST(answer(mpi(8, 2)) == "a,b");
}

BOOST_AUTO_TEST_CASE(cpus_and_memory_per_gpu_size_the_job) {
  Request request = {.max_nodes = 1};
  set_gres(
      request,
      {.per_job = "gres/gpu:2", .cpus_per_tres = "gres/gpu:6", .mem_per_tres = "gres:gpu:16384"});
  BOOST_TEST((request.min_cpus == 12 && request.memory == Memory{32768} && !request.shapes_node));
  Request may_spread;
  set_gres(may_spread, {.per_job = "gres/gpu:2", .cpus_per_tres = "gres/gpu:6"});
  BOOST_TEST(may_spread.shapes_node);
  Request without_gpus;
  set_gres(without_gpus, {.cpus_per_tres = "gres/gpu:6"});
  BOOST_TEST(without_gpus.shapes_node);
}

BOOST_AUTO_TEST_SUITE_END()
