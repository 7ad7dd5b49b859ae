// SWF, and sacctmgr's tables.
#include "io/text/text_input.hpp"
#include "io/traces/sacctmgr.hpp"
#include "io/traces/swf.hpp"
#include "tests/io/traces/rows.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

struct Tables {
  std::vector<Association> associations(std::string_view text, std::string_view cluster = {}) {
    return read_associations(TextInput::of_bytes("assoc", text), warnings, cluster);
  }

  Names warnings;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(other_tables, Tables)

BOOST_AUTO_TEST_CASE(swf_keeps_jobs_with_a_run_time_a_limit_and_a_size) {
  const Trace trace = parse_swf(R"(; MaxNodes: 2
;  MaxProcs: 16 (of 20)
  1 9  5 100  4 9.50 -1 -1 90 2048 1 3 7 -1 1 -1 -1 -1
  2 7 -1  10  2   -1 -1  3 60   -1 1 3 7 -1 1 -1 -1 -1
  3 9  0   0  2   -1 -1  2 60   -1 5 1 1 -1 1 -1 -1 -1
  4 9  0  10  2   -1 -1  2 -1   -1 1 1 1 -1 1 -1 -1 -1
  5 9  0  10 -1   -1 -1 -1 60   -1 1 1 1 -1 1 -1 -1 -1
  6 9  0  10  2   -1 -1  2 60
)");
  BOOST_TEST(ids_of(trace) == "2 1");
  BOOST_TEST((trace.max_processors == 16 && trace.rows == 6 && trace.skipped.size() == 4));
  BOOST_TEST((trace.jobs[0].asked.cpus == 3 && trace.jobs[0].recorded_start_at == never));
  const TraceJob& job = trace.jobs[1];
  BOOST_TEST((job.asked == BasicTres{4, 0, 8} && job.nodes == 0));
  BOOST_TEST((job.run_s == 90 && job.recorded_start_at == 14));
  BOOST_TEST(trace.text(job.user) + " " + trace.text(job.account) == "user3 group7");
  SJP_REFUSES(parse_swf("JobID|Submit\n"), "swf:1: it is not the 18 numbers of SWF");
  SJP_REFUSES(parse_swf("; MaxProcs: 1\n"), "holds no job");
}

BOOST_AUTO_TEST_CASE(associations_carry_shares_parents_and_limits) {
  const auto all = associations(
      "Cluster|Account|User|Par Name|Share|GrpTRES|MaxJobs|MaxWall|MaxSubmit|QOS|Def QOS\n"
      "other|root|||1||||||\n"
      "ours|Lab||root|10|cpu=64,mem=1T||||a,b|a\n"
      "ours|lab|ann||parent||4|1-00:00:00|9||\n",
      "OURS");
  BOOST_TEST_REQUIRE(all.size() == 2U);
  BOOST_TEST((all[0] == Association{.account = "lab",
                                    .parent = "root",
                                    .shares = 10,
                                    .default_qos = "a",
                                    .qos = {"a", "b"},
                                    .limits = {.group_cpus = 64,
                                               .others = {{.tres = "mem", .most = 1 << 20}}}}));
  BOOST_TEST((all[1] == Association{.account = "lab",
                                    .user = "ann",
                                    .shares_of_parent = true,
                                    .limits = {.jobs_per_user = 4,
                                               .max_wall_s = day_s,
                                               .further = {{FurtherLimit::Key::submit_jobs_per_user,
                                                            "", 9}}}}));
  BOOST_TEST(join(warnings, "\n") ==

             "assoc holds several clusters, and only \"ours\" is read");
}

BOOST_AUTO_TEST_CASE(without_parents_the_indentation_of_a_tree_gives_them) {
  const auto all = associations("Account|User\nroot|\n a|\n  a|ann\n  b|\n c|\n");
  BOOST_TEST(all.at(1).parent + " " + all.at(3).parent + " " + all.at(4).parent == "root a root");
  BOOST_TEST(associations("Account,User,QOS\nroot,,\n a,,\n  b,,\"x,y\"\n").at(2).parent == "a");
  BOOST_TEST(warnings == Names{"assoc has no Share column, so all shares are 1"});
  BOOST_TEST(associations("Account|User\nroot|\na|\n").at(1).parent == "root");
  BOOST_TEST(mentions(warnings, "no ParentName column"));
}

BOOST_AUTO_TEST_CASE(a_faulty_association_is_an_error) {
  SJP_REFUSES(associations("Account|ParentName\na|b\nb|a\n"), "form a loop");
  SJP_REFUSES(associations("Account|Share\na|lots\n"), "assoc:2: share cannot be read: \"lots\"");
  SJP_REFUSES(associations("Name|Priority\n"), "run sacctmgr -P show assoc");
}

BOOST_AUTO_TEST_CASE(qos_carry_priorities_and_caps) {
  const auto all = read_qos(
      TextInput::of_bytes("qos",
                          "Name|Priority|Flags|UsageFactor|MaxTRESPU|MaxJobsPerUser|MaxJobsPA\n"
                          "High|100|DenyOnLimit,NoReserve|2.000000|cpu=1K|3|5\n"),
      warnings);
  BOOST_TEST((all.at(0) == Qos{.name = "high",
                               .priority = 100,
                               .usage_factor = 2,
                               .cpu_caps = {.per_user = 1024},
                               .jobs_per_account = 5,
                               .limits = {.jobs_per_user = 3},
                               .flags = {"DenyOnLimit", "NoReserve"}}));
  BOOST_TEST(warnings == Names{"the QOS flag NoReserve is not modelled"});
}

BOOST_AUTO_TEST_SUITE_END()
