#include "model/daemon/queue_diff.hpp"

#include <boost/test/unit_test.hpp>

#include "model/util/strings.hpp"
#include "tests/support/rack.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Watched : Rack {
  Watched() { add_node("n1", 16, 64 * gb, {"main"}); }

  /// What is new since the last call.
  std::string news(Time since = 0) {
    const Sighting sighting{snapshot(), table()};
    events = job_events(last ? &*last : nullptr, sighting, since);
    last = sighting;
    Names lines;
    for (const Event& event : events) {
      if (const auto* stage = std::get_if<JobEvent>(&event.what)) {
        lines.push_back(to_string(stage->job) + " " + std::string(to_string(stage->stage)));
      } else if (const auto* placement = std::get_if<PlacementEvent>(&event.what)) {
        lines.push_back(to_string(placement->job) + " " + outcome_of(*placement));
      }
    }
    return join(lines, ", ");
  }

  std::optional<Sighting> last;
  std::vector<Event> events;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(observation, Watched)

BOOST_AUTO_TEST_CASE(each_stage_is_told_once) {
  const JobId first = run("n1", ask(4, 8 * gb));
  submit(ask(1, gb));
  submit(ask(16, gb));
  BOOST_TEST(news() == "1 submitted, 1 started, 2 submitted, 2 placed, 3 submitted, 3 no room");
  BOOST_TEST(news() == "");

  finish(first);
  edit(first, [](JobDetail& detail) { detail.shares.clear(); });
  BOOST_TEST(news() == "1 ended");
  BOOST_TEST(std::get<JobEvent>(events.at(0).what).nodes == Names{"n1"});
}

BOOST_AUTO_TEST_CASE(the_first_look_leaves_out_what_an_earlier_run_saw) {
  submit(ask(1, gb));
  now += 10;
  submit(ask(1, gb));
  BOOST_TEST(news(now) == "2 submitted, 2 placed");
}

BOOST_AUTO_TEST_CASE(an_array_is_placed_once_however_it_splits) {
  const JobId array = submit(ask(1, gb));
  BOOST_TEST(news() == "1 submitted, 1 placed");
  Job task = job(array);
  task.id.task = 0;
  queue.jobs.insert(queue.jobs.begin(), task);
  BOOST_TEST(news() == "1_0 submitted");
}

BOOST_AUTO_TEST_CASE(observe_mode_places_a_job_on_the_cluster_as_it_was_before) {
  settings.general.mode = Mode::observe;
  news();
  Request request = ask(16, gb);
  request.partitions = {"main"};
  run("n1", request);
  BOOST_TEST(news() == "1 submitted, 1 placed, 1 started");
}

BOOST_AUTO_TEST_CASE(a_sample_counts_the_cpus_that_lack_memory) {
  settings.policy.demand_median = 4 * gb;
  run("n1", ask(2, 48 * gb));
  enqueue(ask(16, gb));
  const Sample sample = sample_of(snapshot(), table());
  // 14 CPUs are free, and 16 GB serve 4 of them.
  BOOST_TEST(sample.free_cpus == 14);
  BOOST_TEST(sample.stranded_cpus == 10);
  BOOST_TEST((sample.running_jobs == 1 && sample.waiting_jobs == 1));
}

BOOST_AUTO_TEST_SUITE_END()
