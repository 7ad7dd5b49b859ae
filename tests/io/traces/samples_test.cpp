// Other sites' files, where the public data lies beside the checkout.
#include <algorithm>

#include "io/traces/swf.hpp"
#include "model/study/demand_fit.hpp"
#include "tests/io/traces/rows.hpp"
#include "tests/support/files.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;
using namespace sjp::test;

namespace {

const char* const xdmod =
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,"
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,"
    "JobName";
const char* const sonar =
    "JobID,JobIDRaw,User,Account,State,Start,End,AveCPU,AveDiskRead,AveDiskWrite,AveRSS,AveVMSize,"
    "ElapsedRaw,ExitCode,Layout,MaxRSS,MaxVMSize,MinCPU,ReqCPUS,ReqMem,ReqNodes,Reservation,Submit,"
    "Suspended,SystemCPU,TimelimitRaw,UserCPU,NodeList,Partition,AllocTRES,Priority,JobName";
const char* const aws =
    "State,JobID,ReqCPUS,ReqMem,ReqNodes,Constraints,Submit,Eligible,Start,Elapsed,Suspended,End,"
    "ExitCode,DerivedExitCode,AllocNodes,NCPUS,MaxDiskRead,MaxDiskWrite,MaxPages,MaxRSS,MaxVMSize,"
    "CPUTime,UserCPU,SystemCPU,TotalCPU";

struct Samples {
  [[nodiscard]] Trace read(const std::string& name, const SacctOptions& options = {}) const {
    Trace trace = read_sacct(data + "/sacct/" + name, options);
    BOOST_TEST(std::ssize(trace.jobs) + skipped_rows(trace) == trace.rows, name);
    return trace;
  }

  std::string data = shared_path("data");
};

/// The format with those columns under a name that is not read.
std::string hiding(std::string_view format, const Names& hidden) {
  Names columns = split(format);
  std::ranges::replace_if(
      columns, [&](const std::string& name) { return contains(hidden, name); }, "Extra");
  return join(columns);
}

const TraceJob& job_numbered(const Trace& trace, std::uint32_t number) {
  const auto found = std::ranges::find(trace.jobs, JobId{number}, &TraceJob::id);
  BOOST_TEST_REQUIRE((found != trace.jobs.end()));
  return *found;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(public_samples, Samples, *needs_shared("data"))

BOOST_AUTO_TEST_CASE(files_without_a_header) {
  const Trace pozidriv = read("xdmod-pozidriv.txt.gz", {xdmod});
  BOOST_TEST(pozidriv.rows == 11704);

  BOOST_TEST((pozidriv.skipped.size() == 1 && pozidriv.skipped.at("never started").count == 419));
  // The 58 rows with Partition_Limit never started, so they show only once all signs of that are
  // hidden.
  const Trace all = read("xdmod-pozidriv.txt.gz", {hiding(xdmod, {"Start", "State", "NodeList"})});
  BOOST_TEST(mentions(row_notes(all), "adjusted 58 rows: Partition_Limit"));
  // Eight CPUs at 2147486448Mn, which is 2800 MB for each. Only ReqMem says so once TRES is hidden.
  const std::string without_tres = hiding(xdmod, {"ReqTRES", "AllocTRES"});
  BOOST_TEST(job_numbered(read("xdmod-pozidriv.txt.gz", {without_tres}), 996759).asked.mem_mb ==
             22400);
  BOOST_TEST(ids_of(read("xdmod-arrays.txt", {xdmod}))
                 .starts_with("4103947_100 4103947_[1-3] 4103947_[1,5]"));
  BOOST_TEST(read("xdmod-utf8.txt", {xdmod}).jobs.at(0).asked.mem_mb == 24000);
  const Trace fox = read("sonar-fox-2025.txt", {sonar});
  BOOST_TEST(fox.jobs.size() == 87U);
  BOOST_TEST(
      (fox.skipped.at("a job step").count == 179 && fox.skipped.at("still pending").count == 31));
  BOOST_TEST((job_numbered(fox, 1902893).asked == BasicTres{48, 4, 393216}));
}

BOOST_AUTO_TEST_CASE(odd_values_and_broken_rows) {
  for (const char* name : {"slurm2sql-1.txt", "slurm2sql-2.txt"}) {
    const Trace trace = read(name);
    BOOST_TEST(ids_of(trace) == "43974388 43977780");
    BOOST_TEST((trace.jobs[0].nodes == 1 && trace.jobs[0].asked.mem_mb == 2200));
  }
  BOOST_TEST(ids_of(read("ubccr-simple.txt")) == "1 2 3 4");
  const Trace dump = read("ubccr-dump2101.txt");
  BOOST_TEST(dump.text(job_numbered(dump, 4830976).constraint) == "cpu-a|cpu-b|gpu");
  BOOST_TEST(mentions(row_notes(dump), "too few fields (line 16)"));
  const Trace multiline = read("gcm-multiline.txt");
  BOOST_TEST(ids_of(multiline) == "201729 201844");
  BOOST_TEST(multiline.jobs[1].limit_s == 3 * day_s);
  BOOST_TEST(ids_of(read("gcm-invalid-utf8.txt")) == "3557891 3557892");
}

BOOST_AUTO_TEST_CASE(files_that_cannot_be_replayed_say_why) {
  SJP_REFUSES(read("gcm-allfields.txt"), "holds only steps");
  SJP_REFUSES(read("torchx-hetjob.txt"), "missing the columns Submit, Elapsed, Timelimit, NNodes");
  SJP_REFUSES(read("fixedwidth-cttoy.txt"),
              "missing the columns Submit, Elapsed, Timelimit, NNodes, ReqCPUS");
  for (const std::string& format : {std::string(aws), std::string(aws) + ",Partition"}) {
    for (const auto& [name, jobs] :
         {std::pair("aws-array.txt", 8U), {"aws-issue17.txt", 1}, {"aws-v2.txt", 397}}) {
      SJP_REFUSES(read(name, {format}), "missing the column Timelimit");
      BOOST_TEST(read(name, {format, false}).jobs.size() == jobs);
    }
    BOOST_TEST(fit_demand(read("aws-array.txt", {format, false})).demand_median == 30512);
  }
}

BOOST_AUTO_TEST_CASE(workloads_lose_no_job) {
  // Nothing shows that the 27 jobs of ub-week without a run time ever started.
  for (const auto& [site, jobs] : {std::pair("cerit", 8424U),
                                   {"ub-week", 19579 - 27},
                                   {"micro-real", 500},
                                   {"lab-300", 300}}) {
    BOOST_TEST(read_sacct(data + "/traces/" + site + "/trace.sacct").jobs.size() == jobs);
  }
  BOOST_TEST(read_swf(data + "/traces/swf/kth-sp2.swf.gz").jobs.size() == 28481U);
  const Trace ctc = read_swf(data + "/traces/swf/ctc-sp2.swf.gz");
  BOOST_TEST((ctc.jobs.size() == 77199U && ctc.max_processors == 338));
}

BOOST_AUTO_TEST_SUITE_END()
