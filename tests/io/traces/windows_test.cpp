// Reading accounting over several days, from a script that stands for sacct.
#include <sys/stat.h>

#include <cstdlib>

#include "io/traces/slurm_commands.hpp"
#include "tests/io/traces/rows.hpp"
#include "tests/support/files.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

constexpr Time march_first = 1709251200;

struct OwnSacct {
  OwnSacct() { setenv("PATH", folder.path().c_str(), 1); }
  OwnSacct(const OwnSacct&) = delete;
  OwnSacct& operator=(const OwnSacct&) = delete;
  ~OwnSacct() { setenv("PATH", path.c_str(), 1); }

  void install(const std::string& script) const {
    chmod(folder.write("sacct", "#!/bin/sh\n" + script).c_str(), S_IRWXU);
  }

  TempDir folder;
  std::string path = std::getenv("PATH");
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(accounting_windows, OwnSacct)

BOOST_AUTO_TEST_CASE(a_job_that_spans_windows_is_read_once) {
  install(R"sh(
    row() { echo "$1|u|a|p|q|2024-$2T10:00:00||||00:01:00|01:00:00|COMPLETED|1|1||cpu=1||n1||||"; }
    [ "$TZ" = UTC ] || exit 1
    case "$*" in
      *starttime=2024-03-01T00:00:00\ --endtime=2024-03-01T06:00:00*) row 1 02-29 ;;
      *starttime=2024-03-01T06:00:00\ --endtime=2024-03-01T18:00:00*) row 1 02-29; row 2 03-01 ;;
      *starttime=2024-03-01T18:00:00\ --endtime=2024-03-02T18:00:00*) row 2 03-01; row 3 03-01 ;;
      *starttime=2024-03-02T18:00:00\ --endtime=2024-03-03T12:00:00*) row 2 03-01; row 4 03-03 ;;
      *) exit 1 ;;
    esac)sh");
  std::string progress;
  const Trace trace =
      read_accounting({march_first, march_first + 60 * hour_s}, [&](auto done, auto total) {
        progress += std::to_string(done) + "/" + std::to_string(total) + " ";
      });
  // Job 1 is from before the period, and job 3 became eligible a day after its submission.
  BOOST_TEST(ids_of(trace) == "2 3 4");
  BOOST_TEST(trace.rows == 3);
  BOOST_TEST(progress == "6/60 18/60 42/60 60/60 ");
}

BOOST_AUTO_TEST_CASE(a_heavy_window_is_followed_by_a_shorter_one) {
  install(R"sh(
    case "$*" in *starttime=2024-03-01T00:00:00*) last=60000 ;; *) exit ;; esac
    while [ $((job += 1)) -le $last ]; do
      echo "$job|u|a|p|q|2024-03-01T01:00:00||||00:01:00|01:00:00|COMPLETED|1|1||cpu=1||n1||||"
    done)sh");
  std::string progress;
  const Trace trace = read_accounting({march_first, march_first + day_s}, [&](auto done, auto) {
    progress += std::to_string(done) + " ";
  });
  BOOST_TEST(trace.rows == 60000);
  BOOST_TEST(progress == "6 9 15 24 ");
}

BOOST_AUTO_TEST_CASE(a_failure_of_sacct_is_passed_on) {
  const Period day{march_first, march_first + day_s};
  SJP_REFUSES(read_accounting(day), "cannot run sacct: it is not on the PATH");
  install("echo 'Slurm accounting storage is disabled' >&2; exit 1");
  SJP_REFUSES(read_accounting(day), "sacct failed: Slurm accounting storage is disabled");
  SJP_REFUSES_USAGE(read_accounting({day.until, day.since}), "the period is empty");
}

BOOST_AUTO_TEST_SUITE_END()
