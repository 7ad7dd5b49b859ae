// A job is never worse off for where sjp has put it.
#include "model/pending/way_home.hpp"
#include "model/pending/evacuation.hpp"

#include <boost/test/unit_test.hpp>

#include "model/edit/rollback.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

/// The default partition is full, so a new job goes to `spare`.
struct Away : Rack {
  JobId filler;

  Away() {
    add_node("own", 16, 64 * gb, {"home"});
    add_node("other", 16, 64 * gb, {"spare"});
    filler = run("own", ask(16, gb));
  }

  std::size_t send_home(bool is_rechecked = true) {
    return apply(sjp::send_home(snapshot(), table(), is_rechecked, now));
  }
};

/// A job of 240 GB fits both partitions, and is billed less in `highmem`.
struct Billed : Rack {
  Request request = ask(1, 240 * gb);

  Billed() {
    add_node("c", 64, 256 * gb, {"cpu"});
    add_node("m", 48, 1000 * gb, {"highmem"});
    partition("highmem").billing_weights = "Mem=0.05G";
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(way_home)

BOOST_FIXTURE_TEST_CASE(site_rule_rule_a_rule_that_may_follow_has_the_last_word, Billed) {
  BOOST_TEST(answer(request) == "cpu");
  request.rule_follows = true;
  BOOST_TEST(answer(request) == "site rule");
  partition("highmem").billing_weights.clear();
  BOOST_TEST(place(request).placed());
}

BOOST_FIXTURE_TEST_CASE(site_rule_rule_its_choice_is_the_jobs_own_and_not_the_users, Billed) {
  request.routed_to = {"highmem"};
  BOOST_TEST(answer(request) == "highmem");
  add_node("m2", 48, 1000 * gb, {"highmem2"});
  partition("highmem2").billing_weights = "Mem=0.05G";
  run("m", ask(48, gb));
  BOOST_TEST(answer(request) == "highmem2");
  BOOST_TEST(mark_of(submit(request)).text("was") == "highmem");
}

BOOST_FIXTURE_TEST_CASE(a_job_that_cannot_start_now_keeps_its_own_partition, Away) {
  BOOST_TEST(answer(ask(4, gb)) == "spare");
  for (const auto flag : {&Request::array, &Request::conditional, &Request::held}) {
    Request request = ask(4, gb);
    request.*flag = true;
    BOOST_TEST(answer(request) == "home,spare");
  }
}

BOOST_FIXTURE_TEST_CASE(a_job_that_has_not_started_gets_its_partition_back_for_good, Away) {
  const JobId id = submit(ask(4, gb));
  BOOST_TEST(send_home() == 0U);
  now += settings.pin.release_after_s;
  BOOST_TEST(send_home() == 1U);
  BOOST_TEST(where(id) == "spare,home");
  now += hour_s;
  BOOST_TEST(recheck().changes.size() + send_home() == 0U);
  apply(*undo_job(job(id), UndoScope::everything_for_good, now));
  BOOST_TEST(where(id) == "home");
}

BOOST_FIXTURE_TEST_CASE(it_goes_back_to_no_partition_that_is_too_small, Away) {
  cluster.nodes[index_of("other")].capacity.mem_mb = 256 * gb;
  const JobId id = submit(ask(4, 100 * gb));
  now += hour_s;
  BOOST_TEST(send_home(false) == 0U);
  BOOST_TEST(!undo_job(job(id), UndoScope::everything_for_good, now));
}

BOOST_FIXTURE_TEST_CASE(one_placed_without_room_waits_for_the_recheck_if_that_runs, Away) {
  settings.policy.always_place = true;
  cluster.nodes[index_of("other")].capacity.mem_mb = 1024 * gb;
  run("other", ask(16, gb));
  const JobId id = submit(ask(1, 60 * gb));
  BOOST_REQUIRE(where(id) == "spare");
  now += hour_s;
  BOOST_TEST(send_home() == 0U);
  BOOST_TEST(send_home(false) == 1U);
}

BOOST_AUTO_TEST_CASE(evacuation_rule_ours_leave_a_partition_that_is_out_of_service) {
  for (const PartitionState state : {PartitionState::down, PartitionState::drain,
                                     PartitionState::inactive, PartitionState::up}) {
    Away rack;
    Request asked = ask(4, gb);
    const JobId id = rack.submit(asked);
    asked.array = true;
    const JobId array = rack.submit(asked);
    asked.partitions = {"spare"};
    const JobId users = rack.submit(asked);
    rack.partition("spare").state = state;
    if (state == PartitionState::up) rack.state_of("other").condition = NodeCondition::unavailable;
    rack.send_home();
    BOOST_TEST(rack.where(id) + " " + rack.where(array) + " " + rack.where(users) ==
               "home home spare");
    BOOST_TEST(rack.send_home() == 0U);
  }
}

BOOST_FIXTURE_TEST_CASE(evacuation_rule_on_request_takes_pins_off_too, Away) {
  add_node("roomy", 16, 256 * gb, {"spare"});
  const JobId id = submit(ask(4, 16 * gb));
  BOOST_REQUIRE(where(id) == "spare@other");
  BOOST_TEST(evacuate(*snapshot().queue, {"roomy"}, now).empty());
  BOOST_TEST(evacuate(*snapshot().queue, {"other"}, now).at(0).after.nodelist.empty());
  apply(evacuate(*snapshot().queue, {"spare"}, now).at(0));
  BOOST_TEST(where(id) == "home");
}

BOOST_FIXTURE_TEST_CASE(a_rollback_names_no_partition_that_has_been_deleted, Away) {
  JobChange change{.after = {.partitions = {"gone", "home"}}};
  drop_unknown_partitions(change, cluster);
  BOOST_TEST(change.after.partitions == Names{"home"});
}

BOOST_FIXTURE_TEST_CASE(under_preemption_no_job_waits_on_a_pin_or_away_from_home, Away) {
  settings.pin.wait_for_room = true;
  run("other", ask(16, gb));
  BOOST_TEST(!place(ask(4, gb)).pin.empty());
  cluster.preempt_type = "qos";
  BOOST_TEST(answer(ask(4, gb)) == "home,spare");
}

BOOST_FIXTURE_TEST_CASE(a_wait_pin_goes_when_slurm_keeps_its_room_for_another, Away) {
  settings.pin.wait_for_room = true;
  run("other", ask(16, gb));
  const JobId id = submit(ask(4, gb));
  BOOST_REQUIRE(where(id) == "spare@other");
  job(id).reason = Reason::priority;
  now += 2 * settings.pin.release_after_s;
  BOOST_TEST(release_pins().changes.empty());
  finish({2});
  BOOST_TEST(release_pins().changes.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_deleted_partition_in_the_mark_does_not_end_the_rechecks, Away) {
  add_node("idle", 16, 64 * gb, {"home"});
  Request request = ask(4, gb);
  request.nodelist = {"own"};
  request.admin_comment = "sjp:pin=own;from=home,gone;in=home;eta=60s";
  enqueue(request);
  BOOST_TEST(recheck().changes.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(weights_rule_a_heavier_node_is_kept_free, Rack) {
  add_node("small", 16, 64 * gb, {"main"});
  add_node("big", 16, 1000 * gb, {"main"});
  BOOST_TEST(answer(ask(2, 32 * gb)) == "main@big");
  cluster.nodes[index_of("big")].weight = 1000;
  BOOST_TEST(answer(ask(2, 32 * gb)) == "main");
  add_node("snug", 16, 200 * gb, {"main"});
  BOOST_TEST(answer(ask(2, 32 * gb)) == "main@snug");
}

BOOST_FIXTURE_TEST_CASE(weights_rule_a_plain_node_goes_before_one_with_gpus, Rack) {
  add_node("gpu", 16, 64 * gb, {"main"}).capacity.gpus = 2;
  add_node("plain", 16, 256 * gb, {"main"});
  for (const bool places_gpu_jobs : {false, true}) {
    settings.policy.gpus = places_gpu_jobs;
    BOOST_TEST(answer(ask(8, 32 * gb)) == "main@plain");
  }
}

BOOST_FIXTURE_TEST_CASE(allow_accounts_takes_in_those_below_from_23_02, Rack) {
  add_node("n", 16, 64 * gb, {"main"});
  partition("main").allow_accounts = {"physics"};
  accounting.associations = {{.account = "physics"},
                             {.account = "optics", .parent = "physics"},
                             {.account = "optics", .user = "ann", .uid = 1000, .is_default = true}};
  BOOST_TEST(answer(ask(1, gb)) == "partition");
  cluster.version = {23, 2};
  BOOST_TEST(answer(ask(1, gb)) == "main");
}

BOOST_FIXTURE_TEST_CASE(max_mem_per_cpu_rounds_up_for_each_task_from_24_11, Rack) {
  add_node("n", 16, 64 * gb, {"main"});
  cluster.max_memory = {.mb = 4000, .per_cpu = true};
  Request request = ask(1, 16000);
  request.tasks = 3;
  request.min_nodes = request.max_nodes = 1;
  BOOST_TEST(place(request).size.cpus == 4);
  cluster.version = {24, 11};
  BOOST_TEST(place(request).size.cpus == 6);
}

BOOST_AUTO_TEST_SUITE_END()
