// sjpd beside a real Slurm, while things break.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <chrono>
#include <random>
#include <thread>

#include "model/util/strings.hpp"
#include "tests/live/support/daemon.hpp"

using namespace sjp;
using namespace sjp::live;

namespace {

/// Runs a command over and over, and checks that it never fails.
class Repeater {
 public:
  explicit Repeater(const std::string& command) : command_(command) {}
  Repeater(const Repeater&) = delete;
  Repeater& operator=(const Repeater&) = delete;
  ~Repeater() = default;

  void finish() {
    thread_.request_stop();
    thread_.join();
    BOOST_TEST(runs_ > 0);
    BOOST_TEST(failures_ == "");
    BOOST_TEST_MESSAGE(command_ << ": " << runs_ << " runs, the slowest "
                                << fmt::format("{:.2f}", slowest_s_) << " s");
  }

 private:
  void repeat(const std::stop_token& stop) {
    do {
      const auto start = std::chrono::steady_clock::now();
      const Output output = attempt(command_);
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      slowest_s_ = std::max(slowest_s_, took.count());
      if (!output.ok()) failures_ += std::to_string(output.status) + ": " + output.text + "\n";
      ++runs_;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    } while (!stop.stop_requested());
  }

  std::string command_;
  std::string failures_;
  int runs_ = 0;
  double slowest_s_ = 0;
  std::jthread thread_{[this](const std::stop_token& stop) { repeat(stop); }};
};

/// Well under the 9 s for which a call to a dead controller blocks, and far above what it takes.
const std::string prompt_status = "timeout 5 sjpctl status";
const std::string submission = "sbatch --wrap true " + pinnable;

std::string problem_with(const std::string& part) {
  return "any(.problems[]; .part == \"" + part + "\")";
}

/// The hook pins again, and the daemon releases and journals.
void check_that_all_works(const std::string& host = "") {
  await_status(".healthy", host);
  const std::string job = submit(pinnable);
  await("the release of job " + job,
        [&] { return attempt(host + " sjpctl log " + job + " | grep 'release.*applied'").ok(); });
  await("no pin to be left", [] { return !any_job_is_pinned(); });
}

}  // namespace

BOOST_AUTO_TEST_CASE(kill_9_at_random_moments_fails_no_submission_and_leaves_no_pin) {
  const Cluster cluster(standstill(1));
  Repeater load(submission);
  std::mt19937 draw(1);
  for (int round = 0; round < 8; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(draw() % 1500));
    run("rig kill sjpd; rig start sjpd");
  }
  load.finish();
  await("no pin to be left", [] { return !any_job_is_pinned(); });
  check_that_all_works();
  BOOST_TEST(run("sjpctl log -n 0 | awk '/release.*applied/ { print $3 }' | sort | uniq -d") == "");
  BOOST_TEST(!attempt("squeue -ho %r").has("BadConstraints"));
}

BOOST_AUTO_TEST_CASE(a_stopped_controller_is_named_and_waited_for) {
  const Cluster cluster(standstill(1));
  Repeater status(prompt_status);
  run("rig stop slurmctld; rig start slurmctld");
  check_that_all_works();

  run("rig stop slurmctld");
  const Output once = attempt(
      "sed s,host/,work/once/, $SJP_CONFIG >once.toml; sjpd --once -c once.toml --state-dir once");
  BOOST_TEST((once.status == 1 && once.has("controller") && !once.has("\n")), once.text);
  await_status(".stale and " + problem_with("controller"));
  run("rig start slurmctld");
  check_that_all_works();
  status.finish();
}

BOOST_AUTO_TEST_CASE(sigterm_releases_pins_and_ends_it_even_if_the_controller_hangs) {
  const Cluster cluster(standstill(3600));
  submit(pinnable);
  BOOST_REQUIRE(any_job_is_pinned());
  run("rig stop sjpd");
  BOOST_TEST(!any_job_is_pinned());

  run("rig start sjpd");
  await_status(".healthy");
  submit(pinnable);
  await_status(".cluster.pinned_jobs == 1");
  run("kill -STOP $(rig pid slurmctld)");
  await_status(".cluster.nodes_age_s >= 3");
  const auto start = std::chrono::steady_clock::now();
  run("rig stop sjpd");
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  BOOST_TEST_MESSAGE(fmt::format("SIGTERM beside a hung controller took {:.1f} s", took.count()));
  // Its last line shows that it ended by itself, before the alarm that it sets at 14 s.
  BOOST_TEST(attempt("tail -n 1 $RIG/host/sjp.log").has("the next start does the rest"));

  run("kill -CONT $(rig pid slurmctld); rig start sjpd");
  await("the next start to release the pin", [] { return !any_job_is_pinned(); });
}

BOOST_AUTO_TEST_CASE(only_the_daemon_beside_the_active_controller_writes) {
  Options options = standstill(1);
  options.backup = true;
  const Cluster cluster(options);
  const std::string backup = "rig on-backup";
  await_status(".standby", backup);
  Repeater status(prompt_status + " && " + backup + " " + prompt_status);
  const std::string writes = " sjpctl log -n 0 | grep -c applied || true";
  check_that_all_works();
  BOOST_TEST(run(backup + writes) == "0");
  const std::string primary_writes = run(writes);

  run("rig kill slurmctld");
  await_status(".standby | not", backup);
  await_status(".standby");
  check_that_all_works(backup);
  BOOST_TEST(run(writes) == primary_writes);
  status.finish();
}

BOOST_AUTO_TEST_CASE(a_full_disk_is_named_and_fails_no_submission) {
  Options options = standstill(1);
  options.settings.insert(options.settings.end(), {"general.database='/run/sjp/sjp.db'",
                                                   "general.text_log='/run/sjp/sjp.log'"});
  const Cluster cluster(options);
  run("rig stop sjpd; mount -t tmpfs -o size=8m,mode=755 small /run/sjp; rig start sjpd");
  await_status(".healthy");
  Repeater load(submission);
  Repeater status(prompt_status);
  await("the disk to be found full", [] {
    attempt("cat /dev/zero >>/run/sjp/filler");
    return status_has(problem_with("journal") + " and " + problem_with("table"));
  });
  status.finish();
  BOOST_TEST(!status_has(problem_with("controller") + " or " + problem_with("refusals")));
  BOOST_TEST(attempt("sjpctl log").ok());
  run("rig kill sjpd; cat /dev/zero >>/run/sjp/filler; sjpctl log && rig start sjpd");
  await_status(problem_with("table"));
  load.finish();

  run("rm /run/sjp/filler");
  await("no pin to be left", [] { return !any_job_is_pinned(); });
  check_that_all_works();
  run("rig stop sjpd; umount -l /run/sjp");
}

BOOST_AUTO_TEST_CASE(a_deleted_or_damaged_journal_is_begun_anew) {
  const Cluster cluster(standstill(1));
  const std::string damage = "yes | head -c 200000 >$RIG/host/sjp.db";
  const auto warned = [](const std::string& word) {
    return "any(.warnings[]; .text | contains(\"" + word + "\"))";
  };
  Repeater status(prompt_status);
  run("rm $RIG/host/sjp.db");
  check_that_all_works();
  BOOST_TEST(status_has(warned("deleted")));
  run(damage);
  check_that_all_works();
  BOOST_TEST(status_has(warned("damaged")));
  status.finish();

  run("rig kill sjpd; rm $RIG/host/sjp.db-*; " + damage + "; rig start sjpd");
  check_that_all_works();
  BOOST_TEST(status_has(warned("damaged")));
}
