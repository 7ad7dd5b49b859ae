// Rule `never-rejected`, cell by cell: what one bad partition in a list does to a job, and that
// ours has none.
#include <boost/test/unit_test.hpp>

#include "model/slurm/cluster.hpp"
#include "model/util/strings.hpp"
#include "tests/live/rejection/restricted.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;
using namespace sjp::live;

namespace {

struct Row {
  const char* what;
  const char* extra;
  /// Whether Slurm takes `-p main,EXTRA` under NO, ANY and ALL.
  std::array<bool, 3> accepts;
  const char* flags = "";
  const char* user = "alice";
  /// A sound partition that the hook does offer, which shows that it was at work.
  const char* offered = "open";
};

constexpr std::array rows = {
    Row{"bars the account", "accounts", {true, true, false}},
    Row{"denies the account", "nota1", {true, true, false}},
    Row{"bars the QOS", "qos", {true, true, false}},
    Row{"has too short a MaxTime", "short", {true, true, false}, "-t 120"},
    Row{"has nodes too small", "tiny", {true, true, false}, "-c8"},
    Row{"lacks the named node", "open", {true, true, false}, "-w main01", "alice", "main"},
    Row{"bars the user's groups", "groups", {true, false, false}},
    Row{"has a QOS with DenyOnLimit exceeded", "deny", {false, false, false}},
    Row{"has a QOS with MaxSubmitJobs reached", "cap", {false, false, false}},
    Row{"has an association of the user's", "open", {false, false, false}, "", "bob", "main"},
    Row{"no longer exists", "gone", {false, false, false}},
    Row{"is DRAIN", "drain", {true, true, true}},
    Row{"is DOWN", "down", {true, true, true}},
    Row{"has MaxMemPerCPU", "maxmem", {true, true, true}}};

}  // namespace

BOOST_AUTO_TEST_CASE(no_partition_that_could_get_a_job_rejected_is_offered, *test::needs_root()) {
  for (std::size_t column = 0; column < enforcements.size(); ++column) {
    const RestrictedCluster cluster(enforcements[column]);

    // The table goes on showing `gone`.
    run("kill -STOP $(rig pid sjpd) && scontrol delete partition=gone");
    for (const Row& row : rows) {
      BOOST_TEST_CONTEXT("EnforcePartLimits=" << enforcements[column] << ", a partition that "
                                              << row.what) {
        const std::string flags = std::string("-H -c4 --mem=16G ") + row.flags;
        const Output naive =
            attempt(std::string("rig as ") + row.user + " sbatch --wrap true -J plain " + flags +
                    " -p main," + row.extra);
        // Later releases let a partition that bars the groups pass under ANY.
        const bool is_eased = row.extra == std::string_view("groups") && column == 1 &&
                              !attempt("sinfo -V").has(" 22.05");
        BOOST_TEST(naive.ok() == (row.accepts[column] || is_eased), naive.text);

        const std::string job = submit(flags, row.user);
        const Names partitions = split(job_field(job, "Partition"));
        BOOST_TEST(job_field(job, "admin_comment").starts_with("sjp:placed="));
        BOOST_TEST(contains(partitions, row.offered), join(partitions));
        BOOST_TEST(!contains(partitions, row.extra), join(partitions));
      }
    }
  }
}
