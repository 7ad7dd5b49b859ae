// The simulated controller through its port.
#include <boost/test/unit_test.hpp>

#include "model/daemon/conditional_update.hpp"
#include "sim/lab/forecast/live_queue.hpp"
#include "tests/sim/engine/bench.hpp"

namespace sjp::test {
namespace {

const std::string machine =
    "PriorityType=priority/multifactor\nPriorityWeightAge=3600\nPriorityMaxAge=0-1\n"
    "NodeName=n[1-3] CPUs=8\nPartitionName=p Nodes=n[1-2] Default=YES\n"
    "PartitionName=q Nodes=n3 MaxTime=120\n";

/// Every node is full for two hours.
struct Full : Bench {
  Full() : Bench(machine) {
    for (const char* partition : {"p", "p", "q"}) submit(sent_to(job_of(8, 2 * hour_s), partition));
    wait(0);
  }

  template <class JobEdit>
  JobChange change(JobId id, JobEdit edit) {
    JobChange made = {.job = id, .before = fields_of(job(id).detail->request)};
    made.after = made.before;
    made.after.admin_comment = "sjp:placed=p";
    edit(made.after);
    return made;
  }
  template <class JobEdit>
  bool update(JobId id, JobEdit edit) {
    return controller.update_job(change(id, edit)) == UpdateOutcome::applied;
  }
};

void no_edit(JobFields& /*fields*/) {}

}  // namespace

BOOST_AUTO_TEST_SUITE(controller)

BOOST_FIXTURE_TEST_CASE(parts_that_have_not_changed_keep_their_pointers, Full) {
  const JobId id = run(job_of(1));
  wait(30);
  const Snapshot first = read();
  const std::uint64_t version = controller.queue_version();
  wait(100);
  BOOST_CHECK(read().queue == first.queue && controller.queue_version() == version);

  run(job_of(2));
  BOOST_CHECK(controller.read({}, controller.now()).queue == first.queue);
  const Snapshot second = read();
  BOOST_CHECK(second.queue != first.queue && controller.queue_version() > version);
  BOOST_CHECK(second.nodes == first.nodes && second.cluster == first.cluster &&
              second.accounting == first.accounting);
  BOOST_CHECK(second.queue->find(id)->detail == first.queue->find(id)->detail);
  BOOST_CHECK((second.nodes->at(0).allocated == Tres{8, 0, 1024}));
}

BOOST_FIXTURE_TEST_CASE(a_move_drops_the_age_until_a_later_touch_or_the_next_period, Full) {
  const JobId id = submit(job_of(1));
  wait(610);
  BOOST_CHECK_EQUAL(job(id).priority, 600U);
  BOOST_REQUIRE(update(id, [](JobFields& fields) { fields.nodelist = {"n1"}; }));
  BOOST_CHECK_EQUAL(job(id).priority, 610U);
  BOOST_CHECK(job(id).reason == Reason::none);

  BOOST_REQUIRE(update(id, [](JobFields& fields) { fields.partitions = {"p", "q"}; }));
  BOOST_REQUIRE(update(id, no_edit));
  wait(5);
  BOOST_CHECK_EQUAL(job(id).priority, 1U);
  BOOST_CHECK_GE(job(id).evaluated_at, opening + 610);
  BOOST_REQUIRE(update(id, no_edit));
  BOOST_CHECK_EQUAL(job(id).priority, 615U);

  BOOST_REQUIRE(update(id, [](JobFields& fields) { fields.partitions = {"p"}; }));
  wait(285);
  BOOST_CHECK_EQUAL(job(id).priority, 900U);
}

BOOST_FIXTURE_TEST_CASE(a_pin_outside_the_partition_is_taken_and_strands_the_job, Full) {
  const JobId id = submit(job_of(1));
  BOOST_REQUIRE(update(id, [](JobFields& fields) { fields.nodelist = {"n3"}; }));
  wait(day_s);
  BOOST_CHECK(job(id).reason == Reason::bad_constraints);
  BOOST_CHECK_EQUAL(job(id).priority, 0U);
  BOOST_CHECK_THROW(update(id, [](JobFields& fields) { fields.nodelist = {"n9"}; }),
                    ControllerError);
}

BOOST_FIXTURE_TEST_CASE(only_the_guard_keeps_a_late_pin_from_resizing_a_job, Full) {
  Request wide = job_of(1);
  wide.tasks = 12;
  const JobId id = submit(wide);
  const JobChange pin = change(id, [](JobFields& fields) { fields.nodelist = {"n2"}; });
  wait(2 * hour_s);
  BOOST_CHECK(controller.update_job(pin) == UpdateOutcome::refused);
  BOOST_CHECK_EQUAL(where(id), "n1:8,n2:4");

  controller.set_guard(false);
  BOOST_CHECK(controller.update_job(pin) == UpdateOutcome::applied);
  BOOST_CHECK_EQUAL(where(id), "n2:4");
  BOOST_CHECK_EQUAL(read().nodes->at(0).allocated.cpus, 0);
  BOOST_CHECK(guard_was_absent(job(id).detail->request.admin_comment));
}

BOOST_FIXTURE_TEST_CASE(the_guard_lets_a_users_change_stand, Full) {
  const JobId id = submit(job_of(1));
  const JobChange ours = change(id, [](JobFields& fields) { fields.partitions = {"p", "q"}; });
  controller.update_as_user(id, {.partitions = {"q"}});
  BOOST_CHECK(controller.update_job(ours) == UpdateOutcome::refused);
  BOOST_CHECK_EQUAL(join(job(id).detail->request.partitions), "q");
}

BOOST_FIXTURE_TEST_CASE(updating_a_task_splits_it_off_its_arrays_record, Full) {
  Request tasks = job_of(1);
  tasks.array = true;
  const JobId array = controller.submit({.request = tasks, .array_tasks = 3});
  BOOST_CHECK_EQUAL(read().queue->jobs.size(), 4U);
  BOOST_CHECK(job({array.number, 1}).id == array);
  BOOST_REQUIRE(update({array.number, 1}, [](JobFields& fields) { fields.nodelist = {"n1"}; }));
  const Snapshot snapshot = read();
  BOOST_CHECK((snapshot.queue->find(array)->detail->queued_tasks == std::vector{0U, 2U}));
  BOOST_CHECK(snapshot.queue->find(array)->detail->request.nodelist.empty());
  BOOST_CHECK_EQUAL(snapshot.queue->find({array.number, 1})->detail->request.nodelist.at(0), "n1");
  controller.cancel(array);
  BOOST_CHECK_EQUAL(controller.live_jobs(), 3U);
  BOOST_CHECK(read().queue->find(array) == nullptr);
}

BOOST_AUTO_TEST_CASE(a_requeued_job_keeps_its_pin_and_waits_out_a_drain_and_a_hold) {
  Bench bench(machine);
  const JobId id = bench.run(pinned(job_of(1), "n2"));
  bench.controller.set_node_condition(1, NodeCondition::unavailable);
  bench.controller.requeue(id);
  bench.wait(hour_s);
  BOOST_CHECK(bench.job(id).reason == Reason::node_unavailable);
  bench.controller.set_held(id, true);
  bench.controller.set_node_condition(1, NodeCondition::up);
  bench.wait(hour_s);
  BOOST_CHECK(bench.job(id).reason == Reason::held);
  bench.controller.set_held(id, false);
  bench.wait(3);
  BOOST_CHECK_EQUAL(bench.where(id), "n2:1");
  BOOST_CHECK_EQUAL(bench.job(id).detail->restarts, 1);
}

BOOST_AUTO_TEST_CASE(one_bad_partition_gets_a_job_rejected_as_in_slurm) {
  for (const std::string mode : {"NO", "ANY", "ALL"}) {
    Bench bench(join({machine, "EnforcePartLimits=", mode}, ""));
    const auto is_rejected = [&](const Request& request) {
      try {
        bench.submit(request);
        return false;
      } catch (const Rejected&) {
        return true;
      }
    };
    BOOST_TEST_INFO_SCOPE(mode);
    BOOST_CHECK_EQUAL(is_rejected(sent_to(job_of(1, day_s), "p,q")), mode == "ALL");
    BOOST_CHECK_EQUAL(is_rejected(sent_to(job_of(1, day_s), "q")), mode != "NO");
    BOOST_CHECK_EQUAL(is_rejected(sent_to(pinned(job_of(1), "n1"), "p,q")), mode == "ALL");
    Request outsider = sent_to(job_of(1), "p,q");
    outsider.group_partitions = Names{"p"};
    BOOST_CHECK_EQUAL(is_rejected(outsider), mode != "NO");
    BOOST_CHECK(is_rejected(sent_to(job_of(1), "p,gone")));
    BOOST_CHECK(is_rejected(pinned(job_of(1), "n3")));
    BOOST_CHECK(is_rejected(job_of(9)));
    BOOST_CHECK(is_rejected({.tasks = no_cap, .cpus_per_task = no_cap}));
  }
}

BOOST_FIXTURE_TEST_CASE(a_forecast_foretells_jobs_that_take_their_limits, Full) {
  std::vector<JobId> jobs;
  for (const std::int32_t cpus : {8, 6, 6, 2, 8}) jobs.push_back(run(job_of(cpus, cpus * 600L)));
  Request held = job_of(1);
  held.held = true;
  submit(held);
  wait(585);
  const SlurmConf conf = conf_of(machine);
  const Snapshot snapshot = read();
  ForwardRun runs(conf, *snapshot.accounting);
  const LiveQueue queue =
      live_queue(snapshot, controller.now(), runs, [](const Job&) { return false; });
  const std::vector<std::uint32_t> all = {0, 1, 2, 3, 4, 5};
  Effort effort;
  const std::vector<ForwardStart> starts = runs.run(queue.state, all, effort);
  BOOST_REQUIRE_EQUAL(starts.size(), 6U);
  BOOST_CHECK_EQUAL(starts[0].priority, job(jobs[0]).priority);
  BOOST_CHECK_EQUAL(starts.back().at, never);
  wait(day_s);
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    BOOST_CHECK_EQUAL(starts[at].at, job(jobs[at]).detail->start_at);
  }

  SlurmConf tried = conf;
  tried.priority.weight_job_size = 1e6;
  ForwardRun other(tried, *snapshot.accounting);
  const QueueState changed =
      under_other_policy(queue, snapshot, conf.priority, tried.priority, other);
  BOOST_CHECK_EQUAL(other.run(changed, all, effort)[4].at - opening, 2 * hour_s);
  BOOST_CHECK_GT(starts[4].at - opening, 2 * hour_s);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sjp::test
