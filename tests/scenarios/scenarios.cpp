// Stories that the simulated controller and a real slurmctld must tell alike.
#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "tests/actors/support/world.hpp"
#include "tests/scenarios/stage.hpp"
#include "tests/support/mark_text.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Scene {
  explicit Scene(bool accounting = false) : stage(make_stage(accounting)) {
    settings.general.mode = Mode::enforce;
    // It pins most readily.
    settings.policy.score = "phi";
    settings.cadence = {.node_poll_interval_s = 0.5,
                        .score_interval_s = 0.5,
                        .queue_poll_interval_s = 1,
                        .act_interval_s = 1};
    settings.recheck = {.interval_s = 1, .settle_max_s = 2};
  }

  Job job(JobId id) { return stage->controller().read_job(id).value(); }
  MarkText mark(JobId id) { return MarkText(job(id).detail->mark); }

  /// A task that is still in its array's record is where that record is.
  std::string where(JobId id) {
    const Snapshot snapshot = stage->controller().read({.queue = true}, stage->now());
    const Job* found = snapshot.queue->find(id);
    if (found == nullptr) found = snapshot.queue->find({.number = id.number});
    return found == nullptr ? "nowhere" : whereabouts(*found, *snapshot.cluster);
  }
  void await_at(JobId id, const std::string& place) {
    stage->await("job " + to_string(id) + " to be " + place, [&] { return where(id) == place; });
  }

  /// Until the table comes from reads made after now.
  void await_table(Seconds later_s = 0) {
    const Time from = stage->now() + later_s;
    stage->await("a newer table", [&] { return stage->table().queue_read_at > from; });
  }

  JobId run_on(const std::string& node, Sbatch job) {
    job.node = node;
    job.partition = node < "n3" ? "slim" : "fat";
    const JobId id = stage->submit(job);
    await_at(id, "running on " + node);
    return id;
  }

  /// n2 will be free first.
  std::map<std::string, JobId> fill_all() {
    std::map<std::string, JobId> fillers;
    for (const std::string node : {"n1", "n2", "n3", "n4"}) {
      fillers[node] = stage->submit({.cpus = 16,
                                     .limit_s = node == "n2" ? 2 * hour_s : day_s,
                                     .partition = node < "n3" ? "slim" : "fat",
                                     .node = node});
    }
    for (const auto& [node, id] : fillers) await_at(id, "running on " + node);
    return fillers;
  }

  Settings settings;
  std::unique_ptr<Stage> stage;
};

/// The user may have 8 CPUs, and has them. The rest of the machine is idle.
struct CappedScene : Scene {
  CappedScene() : Scene(true) {
    set_cap(8);
    run_on("n1", {.cpus = 8, .mem_gb = 8});
  }

  std::int32_t cap() { return stage->controller().read_cpu_caps("normal").value().per_user; }
  void set_cap(std::int32_t cpus) {
    stage->controller().set_cpu_caps("normal", {.per_user = cpus});
    stage->await("the controller to know the cap", [&] {
      const Snapshot all = stage->controller().read({true, true}, stage->now());
      return all.accounting->find_qos("normal")->cpu_caps.per_user == cpus;
    });
  }
  JobId submit_capped(const std::string& partition = "") {
    const JobId id = stage->submit({.cpus = 4, .mem_gb = 4, .partition = partition});
    stage->await("the cap to hold the job", [&] { return job(id).reason == Reason::user_cpu_cap; });
    return id;
  }
  void await_start(JobId id) {
    stage->await("the job to start", [&] { return job(id).state == JobState::running; });
  }
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(a_pinned_job_runs_on_its_node, Scene) {
  run_on("n1", {.cpus = 2, .mem_gb = 40});
  stage->start_sjp(settings);
  // n1 has 1.7 GB a CPU left, and n2 has 4: a job of 1 GB a CPU belongs on n1.
  const JobId id = stage->submit({.cpus = 8, .mem_gb = 8});
  BOOST_TEST(mark(id).text("pin") == "n1");
  await_at(id, "running on n1");
}

BOOST_FIXTURE_TEST_CASE(reservations_are_not_room, Scene) {
  stage->reserve("n1", 16, 0);
  stage->reserve("n3", 12, 0);
  stage->reserve("n4", 16, hour_s);
  stage->start_sjp(settings);
  // For its first few seconds, slurmctld shows a reservation of cores as one of the whole node.
  stage->await("the reserved cores to show", [&] { return stage->table().load->room.cpus[2] > 0; });
  const Room room = stage->table().load->room;
  BOOST_TEST(room.cpus == (std::vector{0, 16, 4, 16}));
  // The 12 cores take three quarters of n3's 256 GB with them.
  BOOST_TEST(room.mem_mb[2] == 64 * gb);

  // Only n4 has 100 GB, and only for an hour.
  const JobId too_long = stage->submit(
      {.cpus = 2, .mem_gb = 100, .limit_s = 2 * hour_s, .partition = "fat", .node = "n4"});
  BOOST_TEST(mark(too_long).text("skipped") == "no room");
  stage->cancel(too_long);
  await_table();
  const JobId brief = stage->submit({.cpus = 8, .mem_gb = 100, .limit_s = 10 * minute_s});
  BOOST_TEST(!mark(brief).has("skipped"));
  await_at(brief, "running on n4");
}

BOOST_FIXTURE_TEST_CASE(array_tasks_move_one_by_one_as_far_as_room_opens, Scene) {
  const auto fillers = fill_all();
  stage->start_sjp(settings);
  const JobId array = stage->submit({.cpus = 8, .mem_gb = 8, .array_tasks = 5});
  BOOST_TEST(mark(array).text("skipped") == "no room");

  stage->cancel(fillers.at("n3"));
  await_at({array.number, 0}, "running on n3");
  await_at({array.number, 1}, "running on n3");
  await_table(2);
  for (const std::uint32_t task : {2U, 3U, 4U}) BOOST_TEST(where({array.number, task}) == "slim");
  BOOST_TEST(mark({array.number, 0}).text("moved") == "slim>fat");
  BOOST_TEST(!mark({array.number, 4}).has("moved"));
}

BOOST_FIXTURE_TEST_CASE(a_wait_pin_outlives_release_after_and_yields_to_real_room, Scene) {
  settings.pin.wait_for_room = true;
  settings.pin.release_after_s = 1;
  const auto fillers = fill_all();
  stage->start_sjp(settings);
  const JobId id = stage->submit({.cpus = 16, .mem_gb = 16});
  BOOST_TEST(mark(id).has("eta"));
  await_table(2);
  BOOST_TEST(where(id) == "slim@n2");

  stage->cancel(fillers.at("n4"));
  await_at(id, "running on n4");
  BOOST_TEST(mark(id).text("moved").starts_with("n2>"));
}

BOOST_FIXTURE_TEST_CASE(wait_pins_go_with_their_node_a_crash_and_a_stop, Scene) {
  settings.pin.wait_for_room = true;
  settings.recheck.interval_s = 0;
  fill_all();
  stage->start_sjp(settings);
  const JobId drained = stage->submit({.cpus = 16, .mem_gb = 16});
  stage->drain("n2");
  stage->await("the pin to go", [&] { return job(drained).detail->request.nodelist.empty(); });
  BOOST_TEST(mark(drained).text("released") == "n2");

  const JobId orphan = stage->submit({.cpus = 16, .mem_gb = 16});
  stage->kill_sjp();
  BOOST_TEST(mark(orphan).has("pin"));
  stage->journal().erase();
  stage->start_sjp(settings);
  stage->await("the leftover to go", [&] { return mark(orphan).has("released"); });

  const JobId last = stage->submit({.cpus = 16, .mem_gb = 16});
  BOOST_TEST(mark(last).has("pin"));
  BOOST_TEST(stage->stop_sjp().error == "");
  for (const JobId id : {orphan, last}) BOOST_TEST(job(id).detail->request.nodelist.empty());
}

BOOST_FIXTURE_TEST_CASE(a_queued_job_is_pinned_under_the_guard_and_widened_at_its_budget, Scene) {
  settings.pin.wait_for_room = true;
  settings.starvation.slim_hours = 6.0 / hour_s;
  fill_all();
  const JobId id = stage->submit({.cpus = 16, .mem_gb = 16});
  BOOST_TEST(mark(id).text("skipped") == "no table");
  stage->start_sjp(settings);
  await_at(id, "slim,fat");
  BOOST_TEST(mark(id).text("released") == "n2");
  BOOST_TEST(stage->journal().changes_of(id).starts_with(
      "touch intended, touch applied, move intended, move applied"));
}

BOOST_FIXTURE_TEST_CASE(flex_lets_a_capped_job_run_within_its_own_caps, CappedScene) {
  settings.limits.mode = LimitsMode::flex;
  stage->controller().set_cpu_caps("flex-normal", {.per_user = 4});
  const JobId first = submit_capped();
  const JobId second = submit_capped();
  stage->start_sjp(settings);
  await_start(first);
  BOOST_TEST(job(first).detail->request.qos == "flex-normal");
  BOOST_TEST(mark(first).text("qos") == "normal>flex-normal");
  await_table(2);
  BOOST_TEST(job(second).detail->request.qos == "normal");

  // The daemon reads accounting once a minute, so it still takes the twin to have room.
  stage->controller().set_cpu_caps("flex-normal", {.per_user = 1});
  stage->cancel(first);
  stage->await("the second job to move", [&] { return mark(second).has("qos"); });
  BOOST_TEST(stage->stop_sjp().error == "");
  BOOST_TEST(where(second) == "slim");
  BOOST_TEST(job(second).detail->request.qos == "normal");
  BOOST_TEST(mark(second).text("unflexed") == "flex-normal");
}

BOOST_FIXTURE_TEST_CASE(a_pulse_starts_a_capped_job_and_never_outlives_us, CappedScene) {
  settings.limits = {.mode = LimitsMode::global, .hysteresis = 2, .pulse_s = 600};
  const JobId id = submit_capped();
  stage->start_sjp(settings);
  await_start(id);
  BOOST_TEST(cap() == 16);

  // The next start knows the base from the journal.
  stage->kill_sjp();
  settings.limits.mode = LimitsMode::off;
  stage->start_sjp(settings);
  stage->await("the cap to be lowered", [&] { return cap() == 8; });
  BOOST_TEST(stage->stop_sjp().error == "");

  // An edit is the new base, and this pulse ends by itself.
  set_cap(13);
  submit_capped();
  stage->journal().erase();
  settings.limits = {.mode = LimitsMode::global, .hysteresis = 1, .pulse_s = 2};
  stage->start_sjp(settings);
  stage->await("a whole pulse", [&] { return stage->journal().all<QosEvent>().size() == 4; });
  BOOST_TEST(stage->journal().all<QosEvent>()[1].change.after.per_user == 26);
  BOOST_TEST(cap() == 13);
}
