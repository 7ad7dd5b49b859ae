// The graph on real threads, where a call can truly block.
#include <boost/test/unit_test.hpp>
#include <thread>

#include "tests/actors/support/world.hpp"

using namespace sjp;
using namespace sjp::test;
using namespace std::chrono_literals;

namespace {

bool comes_true(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(2ms);
  }
  return condition();
}

/// Lets callers through, until it is shut.
class Gate {
 public:
  void pass() {
    ++arrivals;
    shut_.wait(true);
  }
  void shut() { shut_ = true; }
  void open() {
    shut_ = false;
    shut_.notify_all();
  }

  std::atomic<int> arrivals = 0;

 private:
  std::atomic<bool> shut_ = false;
};

/// A cluster on which one job has a pin that an earlier run left.
class Threaded : public Controller, public TableSink {
 public:
  Threaded() {
    rack_.add_node("n1", 16, 64 * gb, {"slim"});
    Request request = ask(1, gb);
    request.nodelist = {"n1"};
    request.admin_comment = "sjp:pin=n1;from=slim";
    job_ = rack_.enqueue(request);
    journal.before_call = [this] { disk.pass(); };
  }
  ~Threaded() override { teardown(); }

  /// Boost.Test calls it before any destructor, each of which rewrites the pointer by which the
  /// actors call this object.
  void teardown() {
    for (Gate* gate : {&reads, &tables, &disk}) gate->open();
    graph.reset();
  }

  void start() {
    graph.emplace(Ports{*this, calendar_, this, &journal, nullptr, &board}, rack_.settings,
                  GraphOptions{.speed = 100});
  }
  bool is_pinned() { return !read_job(job_)->detail->request.nodelist.empty(); }

  Gate reads;
  Gate tables;
  Gate disk;
  std::atomic<Time> last_table_at = 0;
  MemoryJournal journal;
  StatusBoard board;
  std::optional<Graph> graph;

 private:
  /// Each read is stamped with its number.
  Snapshot read(ReadPlan, Time) override {
    reads.pass();
    const std::scoped_lock lock(mutex_);
    Snapshot snapshot = rack_.snapshot();
    snapshot.nodes_read_at = reads.arrivals;
    return snapshot;
  }
  std::optional<Job> read_job(JobId id) override {
    const std::scoped_lock lock(mutex_);
    return rack_.job(id);
  }
  UpdateOutcome update_job(const JobChange& change) override {
    const std::scoped_lock lock(mutex_);
    rack_.apply(change);
    return UpdateOutcome::applied;
  }
  std::optional<CpuCaps> read_cpu_caps(const std::string&) override { return std::nullopt; }
  void set_cpu_caps(const std::string&, CpuCaps) override { throw ControllerError("no QOS"); }
  bool is_active() override { return true; }
  void publish(const Table& table) override {
    tables.pass();
    last_table_at = table.nodes_read_at;
  }

  std::mutex mutex_;
  Rack rack_;
  JobId job_;
  WallCalendar calendar_;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(threads, Threaded)

BOOST_AUTO_TEST_CASE(a_read_that_hangs_stalls_neither_the_status_nor_a_pause) {
  start();
  BOOST_REQUIRE(comes_true([&] { return last_table_at > 0; }));
  reads.shut();
  graph->set_paused(true);
  BOOST_TEST(comes_true([&] {
    const Table table = board.latest()->table;
    return table.site && table.site->settings.general.mode == Mode::observe;
  }));
  BOOST_TEST(comes_true([&] { return board.latest()->paused; }));
}

BOOST_AUTO_TEST_CASE(a_slow_builder_gets_the_newest_snapshot_and_no_backlog) {
  tables.shut();
  start();
  BOOST_REQUIRE(comes_true([&] { return reads.arrivals > 30; }));
  reads.shut();
  BOOST_TEST(tables.arrivals == 1);
  tables.open();
  reads.open();
  BOOST_REQUIRE(comes_true([&] { return last_table_at >= 30; }));
  // Had it worked off a backlog, it would have built a table for every read.
  const int built = tables.arrivals;
  BOOST_TEST(reads.arrivals - built >= 28);
}

BOOST_AUTO_TEST_CASE(the_actors_state_cannot_be_read_from_another_thread) {
  start();
  BOOST_CHECK_THROW((void)graph->next_alarm(), std::logic_error);
  BOOST_CHECK_THROW((void)graph->next_wanted_read(false), std::logic_error);
}

BOOST_AUTO_TEST_CASE(a_disk_that_hangs_does_not_stop_a_take_back) {
  disk.shut();
  start();
  BOOST_TEST(comes_true([&] { return !is_pinned(); }));
  BOOST_TEST(comes_true([&] { return board.latest()->problems.contains(Part::journal); }));
}

BOOST_AUTO_TEST_CASE(commands_from_many_threads_are_each_answered_once) {
  start();
  std::atomic<int> replies = 0;
  const Reply count = [&](const CommandResult&) { ++replies; };
  {
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int round = 0; round < 25; ++round) {
          graph->cycle(count);
          graph->set_paused(round % 2 == 0);
          graph->undo(count);
        }
      });
    }
  }
  BOOST_TEST(comes_true([&] { return replies >= 200; }));
  BOOST_TEST(graph->stop().error == "");
  graph.reset();
  BOOST_TEST(replies == 200);
  BOOST_TEST(!is_pinned());
}

BOOST_AUTO_TEST_SUITE_END()
