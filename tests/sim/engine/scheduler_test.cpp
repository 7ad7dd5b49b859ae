// One short scenario for each rule of the two schedulers.
#include <boost/test/unit_test.hpp>

#include "model/slurm/shape.hpp"
#include "tests/sim/engine/bench.hpp"

namespace sjp::test {
namespace {

const std::string one_node = "NodeName=n1 CPUs=8\nPartitionName=p Nodes=ALL Default=YES\n";
const std::string two_nodes = "NodeName=n[1-2] CPUs=8\nPartitionName=p Nodes=ALL Default=YES\n";
const std::string two_partitions =
    "NodeName=n[1-2] CPUs=8\nPartitionName=high Nodes=n1 PriorityTier=2 Default=YES\n"
    "PartitionName=low Nodes=n2\n";
constexpr std::array both = {SchedulerKind::slurm, SchedulerKind::easy};

std::string two_nodes_of(const std::string& release) {
  return two_nodes + "SLURM_VERSION=" + release + "\n";
}

/// Half the node runs for an hour, and a job that needs all of it waits.
JobId block_the_node(Bench& bench) {
  bench.run(job_of(4));
  return bench.run(job_of(8));
}

/// Free CPUs of 16, 6, 4 and 32.
std::string choice_of(const std::string& lines, const Request& request) {
  Bench bench("NodeName=n[1-4] CPUs=32\nPartitionName=p Nodes=ALL Default=YES\n" + lines);
  bench.run(pinned(job_of(16), "n1"));
  bench.run(pinned(job_of(26), "n2"));
  bench.run(pinned(job_of(28), "n3"));
  return bench.where(bench.run(request));
}

Accounting with_qos(const Qos& qos) { return {.qos = {qos}}; }

}  // namespace

BOOST_AUTO_TEST_SUITE(schedulers)

BOOST_AUTO_TEST_CASE(backfill_refuses_a_job_that_would_delay_the_reservation) {
  for (const SchedulerKind kind : both) {
    Bench bench(one_node, kind);
    const JobId wide = block_the_node(bench);
    const JobId late = bench.submit(job_of(4, 2 * hour_s));
    bench.wait(3 * hour_s);
    BOOST_CHECK_EQUAL(bench.start_s(wide), hour_s);
    BOOST_CHECK_EQUAL(bench.start_s(late), 2 * hour_s);
  }
}

BOOST_AUTO_TEST_CASE(of_two_jobs_alike_but_for_the_limit_only_the_honest_one_backfills) {
  for (const SchedulerKind kind : both) {
    Bench bench(one_node, kind);
    block_the_node(bench);
    const JobId padded = bench.submit(job_of(2, day_s), 600);
    const JobId honest = bench.submit(job_of(2, 900), 600);
    bench.wait(minute_s);
    BOOST_CHECK(!bench.runs(padded));
    BOOST_CHECK(bench.runs(honest));
  }
}

BOOST_AUTO_TEST_CASE(without_backfill_the_order_is_strict) {
  for (const SchedulerKind kind : both) {
    Bench bench(one_node + "SchedulerType=sched/builtin\n", kind);
    block_the_node(bench);
    const JobId small = bench.submit(job_of(1, minute_s));
    bench.wait(3 * hour_s);
    BOOST_CHECK_EQUAL(bench.start_s(small), 2 * hour_s);
  }
}

BOOST_AUTO_TEST_CASE(slurm_promises_whole_nodes_and_easy_only_what_the_job_needs) {
  for (const SchedulerKind kind : both) {
    Bench bench(one_node, kind);
    bench.run(job_of(4));
    bench.run(job_of(6));
    const JobId beside = bench.submit(job_of(2, day_s));
    bench.wait(minute_s);
    BOOST_CHECK_EQUAL(bench.runs(beside), kind == SchedulerKind::easy);
  }
}

BOOST_AUTO_TEST_CASE(each_backfill_parameter_changes_who_starts) {
  struct Case {
    std::string parameters;
    bool short_starts;
    bool long_starts;
  };
  // Behind the blocked job stand a long job and then a short one, all of one user.
  for (const Case& one : std::vector<Case>{{"bf_interval=30", true, false},
                                           {"bf_interval=300", false, false},
                                           {"bf_window=30", true, true},
                                           {"bf_max_job_test=1", false, false},
                                           {"bf_max_job_user=2", false, false},
                                           {"bf_max_job_user=3", true, false},
                                           {"bf_max_job_part=2", false, false},
                                           {"bf_max_job_user_part=2", false, false},
                                           {"bf_max_job_assoc=2", false, false},
                                           {"bf_window=30,bf_max_job_start=1", false, true},
                                           {"bf_min_age_reserve=600", true, true}}) {
    Bench bench(one_node + "SchedulerParameters=" + one.parameters);
    block_the_node(bench);
    const JobId long_job = bench.submit(job_of(2, day_s));
    const JobId short_job = bench.submit(job_of(2, 600));
    bench.wait(30);
    BOOST_TEST_INFO_SCOPE(one.parameters);
    BOOST_CHECK_EQUAL(bench.runs(short_job), one.short_starts);
    BOOST_CHECK_EQUAL(bench.runs(long_job), one.long_starts);
  }
}

BOOST_AUTO_TEST_CASE(a_job_reserves_in_each_partition_unless_told_not_to) {
  for (const bool once : {false, true}) {
    Bench bench(two_partitions + (once ? "SchedulerParameters=bf_one_resv_per_job" : ""));
    bench.run(sent_to(job_of(4), "high"));
    bench.run(sent_to(job_of(4), "low"));
    bench.run(sent_to(job_of(8), "high,low"));
    const JobId late = bench.submit(sent_to(job_of(4, day_s), "low"));
    bench.wait(30);
    BOOST_CHECK_EQUAL(bench.runs(late), once);
  }
}

BOOST_AUTO_TEST_CASE(a_promise_is_for_the_last_end_of_a_batch) {
  // The first end is at 3600, so batches end at 3630 + 30, 60, 120 ... 3840, 7680. The job has
  // room from 8000 on, but the end at 11000 falls in the same batch.
  Bench bench(one_node);
  for (const Seconds limit_s : {3600, 8000, 11000}) bench.submit(job_of(2, limit_s));
  bench.submit(job_of(6));
  bench.wait(0);
  BOOST_CHECK_EQUAL(bench.read().queue->plans.at(0).start_at - opening, 11000);
}

BOOST_AUTO_TEST_CASE(a_batch_runs_on_past_a_job_on_other_nodes) {
  // The job has room at 3600, and the first batch ends at 3660.
  for (const Seconds other_s : {3610, 3700}) {
    Bench bench(two_nodes);
    bench.submit(pinned(job_of(4, 3600), "n1"));
    bench.submit(pinned(job_of(4, 9000), "n1"));
    bench.submit(pinned(job_of(8, other_s), "n2"));
    Request request = job_of(4);
    request.exclude = {"n2"};
    bench.submit(request);
    bench.wait(0);
    BOOST_CHECK_EQUAL(bench.read().queue->plans.at(0).start_at - opening,
                      other_s == 3610 ? 9000 : 3600);
  }
}

BOOST_AUTO_TEST_CASE(the_batches_of_a_pinned_job_take_in_the_other_nodes) {
  Bench bench(two_nodes);
  bench.submit(pinned(job_of(8, 8000), "n1"));
  for (const Seconds limit_s : {3600, 11000}) bench.submit(pinned(job_of(4, limit_s), "n2"));
  bench.submit(pinned(job_of(8), "n1"));
  bench.wait(0);
  BOOST_CHECK_EQUAL(bench.read().queue->plans.at(0).start_at - opening, 11000);
}

BOOST_AUTO_TEST_CASE(from_25_05_a_promise_is_for_the_last_end_on_its_own_nodes) {
  for (const std::string release : {"24.11", "25.05"}) {
    Bench bench(two_nodes_of(release));
    bench.submit(pinned(job_of(8, 8000), "n1"));
    for (const Seconds limit_s : {3600, 11000}) bench.submit(pinned(job_of(4, limit_s), "n2"));
    bench.submit(pinned(job_of(8), "n1"));
    bench.wait(0);
    BOOST_CHECK_EQUAL(bench.read().queue->plans.at(0).start_at - opening,
                      release == "24.11" ? 11000 : 8000);
  }
}

BOOST_AUTO_TEST_CASE(from_24_11_a_later_try_sees_the_nodes_as_they_will_then_be) {
  // Both nodes are promised until 7200, and are then empty. n2 is the first to have room.
  for (const std::string release : {"22.05", "24.11"}) {
    Bench bench(two_nodes_of(release));
    bench.submit(pinned(job_of(8, 3600), "n1"));
    bench.submit(pinned(job_of(8, 600), "n2"));
    Request wide = job_of(8);
    wide.tasks = wide.min_nodes = 2;
    bench.submit(wide);
    bench.submit(job_of(8, day_s));
    bench.wait(0);
    const PlannedStart plan = bench.read().queue->plans.at(2);
    BOOST_CHECK_EQUAL(plan.start_at - opening, 7200);
    BOOST_CHECK_EQUAL(plan.node, release == "22.05" ? 1U : 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_blocked_job_closes_its_partition_and_a_pinned_one_only_its_node) {
  for (const bool is_pinned : {false, true}) {
    Bench bench(two_nodes + "SchedulerType=sched/builtin\n");
    bench.run(pinned(job_of(4), "n1"));
    bench.run(pinned(job_of(4), "n2"));
    const JobId blocked = bench.run(is_pinned ? pinned(job_of(8), "n1") : job_of(8));
    const JobId behind = bench.run(job_of(2));
    BOOST_CHECK(bench.job(blocked).reason == Reason::resources);
    BOOST_CHECK_EQUAL(bench.where(behind), is_pinned ? "n2:2" : "");
    BOOST_CHECK(bench.job(behind).reason == (is_pinned ? Reason::none : Reason::priority));
  }
}

BOOST_AUTO_TEST_CASE(partitions_are_tried_by_tier) {
  for (const SchedulerKind kind : both) {
    Bench bench(two_partitions, kind);
    BOOST_CHECK_EQUAL(bench.where(bench.run(sent_to(job_of(6), "low,high"))), "n1:6");
    BOOST_CHECK_EQUAL(bench.where(bench.run(sent_to(job_of(6), "low,high"))), "n2:6");
  }
}

BOOST_AUTO_TEST_CASE(a_job_beyond_the_queue_depth_waits_for_the_full_pass) {
  Bench bench(two_partitions +
              "SchedulerType=sched/builtin\nSchedulerParameters=default_queue_depth=2");
  for (int job = 0; job < 5; ++job) bench.run(job_of(8));
  const JobId deep = bench.submit(sent_to(job_of(1), "low"));
  bench.wait(2 * minute_s);
  BOOST_CHECK_EQUAL(bench.start_s(deep), 60);
}

BOOST_AUTO_TEST_CASE(nodes_are_chosen_by_the_rule_in_force) {
  BOOST_CHECK_EQUAL(choice_of("", job_of(4)), "n3:4");
  BOOST_CHECK_EQUAL(choice_of("", job_of(5)), "n2:5");
  Request one_node = job_of(4);
  one_node.min_nodes = one_node.max_nodes = 1;
  BOOST_CHECK_EQUAL(choice_of("", one_node), "n3:4");
  BOOST_CHECK_EQUAL(choice_of("SLURM_VERSION=26.05.0", job_of(4)), "n3:4");
  BOOST_CHECK_EQUAL(choice_of("SLURM_VERSION=26.05.0", one_node), "n1:4");
  BOOST_CHECK_EQUAL(
      choice_of("SLURM_VERSION=26.05.0\nSelectTypeParameters=CR_Core_Memory,CR_LLN", one_node),
      "n4:4");
  BOOST_CHECK_EQUAL(choice_of("SelectTypeParameters=CR_Core_Memory,CR_LLN", job_of(4)), "n4:4");
  BOOST_CHECK_EQUAL(choice_of("SchedulerParameters=pack_serial_at_end", job_of(1)), "n4:1");
  BOOST_CHECK_EQUAL(choice_of("NodeName=n5 CPUs=32 Weight=0", job_of(4)), "n5:4");
  Request tasks = job_of(1);
  tasks.tasks = 40;
  BOOST_CHECK_EQUAL(choice_of("", tasks), "n1:16,n2:6,n3:4,n4:14");
  tasks.max_nodes = 2;
  BOOST_CHECK_EQUAL(choice_of("", tasks), "n1:16,n4:24");
  Request alone = job_of(1);
  alone.exclusive = true;
  BOOST_CHECK_EQUAL(choice_of("", alone), "n4:32");
}

BOOST_AUTO_TEST_CASE(a_named_node_is_joined_by_its_neighbours_above_and_then_below) {
  Request tasks = job_of(1);
  tasks.tasks = 8;
  BOOST_CHECK_EQUAL(choice_of("", pinned(tasks, "n2")), "n2:6,n3:2");
  tasks.tasks = 38;
  BOOST_CHECK_EQUAL(choice_of("", pinned(tasks, "n4")), "n2:2,n3:4,n4:32");
}

BOOST_AUTO_TEST_CASE(a_job_with_gpus_is_not_drawn_to_where_most_are_free) {
  const auto choice = [](Request request) {
    Bench bench(
        "GresTypes=gpu\nNodeName=n[1-3] CPUs=8 Gres=gpu:2\nPartitionName=p Nodes=ALL Default=YES");
    Request first = pinned(job_of(4), "n2");
    first.gpus = request.gpus = 1;
    bench.run(first);
    return bench.where(bench.run(request));
  };
  Request one_node = job_of(2);
  BOOST_CHECK_EQUAL(choice(one_node), "n2:2");
  one_node.min_nodes = one_node.max_nodes = 1;
  BOOST_CHECK_EQUAL(choice(one_node), "n1:2");
}

BOOST_AUTO_TEST_CASE(cores_are_given_whole_and_memory_follows) {
  Bench bench(
      "NodeName=n1 Sockets=1 CoresPerSocket=4 ThreadsPerCore=2 Gres=gpu:1\n"
      "PartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1000 MaxMemPerCPU=2000");
  const auto held = [&](const Request& request) {
    const Job job = bench.job(bench.run(request));
    return job.detail->shares.empty() ? Tres{} : job.detail->shares[0].held;
  };
  BOOST_CHECK((held({.cpus_per_task = 3}) == Tres{4, 0, 4000}));
  BOOST_CHECK((held({.memory = Memory{.mb = 4000}, .gpus = 1}) == Tres{2, 1, 4000}));
  BOOST_CHECK((held({.gpus = 1}) == Tres{}));
}

BOOST_AUTO_TEST_CASE(constraints_read_from_left_to_right) {
  const Names features = {"ib", "intel"};
  for (const char* met : {"ib", "ib&intel", "amd|intel", "(amd|intel)&ib", "[amd|intel]", "ib*2"}) {
    BOOST_CHECK_MESSAGE(has_features(features, met), met);
  }
  for (const char* unmet : {"amd", "ib,amd", "ib|intel&amd", "ib&(amd|arm", "i"}) {
    BOOST_CHECK_MESSAGE(!has_features(features, unmet), unmet);
  }
}

BOOST_AUTO_TEST_CASE(a_reservation_keeps_out_jobs_that_would_reach_into_it) {
  for (const SchedulerKind kind : both) {
    for (const std::int32_t cpus : {8, 6}) {
      Bench bench(one_node, kind);
      bench.controller.add_reservation(
          {"r", opening + hour_s, opening + (2 * hour_s), {{0, cpus}}});
      Request inside = job_of(4, 600);
      inside.reservation = "r";
      const JobId own = bench.submit(inside);
      const JobId before = bench.submit(job_of(4, 600));
      const JobId across = bench.submit(job_of(4, 2 * hour_s));
      bench.wait(day_s);
      BOOST_CHECK_EQUAL(bench.start_s(before), 0);
      BOOST_CHECK_EQUAL(bench.start_s(own), hour_s);
      BOOST_CHECK_EQUAL(bench.start_s(across), 2 * hour_s);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_capped_job_waits_and_lets_others_by) {
  for (const SchedulerKind kind : both) {
    Bench bench(one_node + "AccountingStorageEnforce=limits", kind,
                with_qos({.name = "normal", .cpu_caps = {.per_user = 4}}));
    bench.run(job_of(3));
    const JobId capped = bench.run(job_of(2));
    Request others = job_of(2, day_s);
    others.uid = 7;
    BOOST_CHECK(bench.runs(bench.run(others)));
    BOOST_CHECK(bench.job(capped).reason == Reason::user_cpu_cap);
    bench.controller.set_cpu_caps("normal", {.per_user = 8});
    bench.wait(minute_s);
    BOOST_CHECK(bench.runs(capped));
  }
}

BOOST_AUTO_TEST_CASE(the_group_limit_of_an_account_covers_those_below_it) {
  Bench bench(one_node + "AccountingStorageEnforce=limits", SchedulerKind::slurm,
              {.associations = {{.account = "faculty", .limits = {.group_jobs = 1}},
                                {.account = "a", .parent = "faculty"},
                                {.account = "b", .parent = "faculty"}}});
  Request request = job_of(1);
  std::vector<JobId> jobs;
  for (const char* account : {"a", "b", "elsewhere"}) {
    request.account = account;
    jobs.push_back(bench.run(request));
  }
  BOOST_CHECK(bench.runs(jobs[0]) && bench.runs(jobs[2]));
  BOOST_CHECK(bench.job(jobs[1]).reason == Reason::running_cap);
}

BOOST_AUTO_TEST_CASE(an_array_obeys_its_throttle_and_a_job_its_begin_time_and_limit) {
  Bench bench(one_node);
  Request tasks = job_of(1, 100);
  tasks.array = true;
  const JobId array = bench.controller.submit({.request = tasks, .array_tasks = 5, .throttle = 2});
  Request later = job_of(1);
  later.begin_at = opening + 1000;
  const JobId begins = bench.submit(later);
  bench.wait(day_s);
  for (std::uint32_t task = 0; task < 5; ++task) {
    BOOST_CHECK_EQUAL(bench.start_s({array.number, task}), task / 2 * 100);
  }
  BOOST_CHECK_EQUAL(bench.start_s(begins), 1000);
  BOOST_CHECK_EQUAL(bench.job(begins).detail->end_at - opening, 1000 + hour_s);
  BOOST_CHECK_EQUAL(bench.controller.next_event_at(), never);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sjp::test
