// sjpsim capture on a real slurmctld and slurmdbd.
#include <algorithm>

#include "io/slurm_conf/slurm_conf.hpp"
#include "io/traces/node_events.hpp"
#include "io/traces/sacct.hpp"
#include "io/traces/sacctmgr.hpp"
#include "tests/live/support/cluster.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;
using live::attempt;
using live::run;
using test::mentions;

namespace {

const std::string work = "/run/rig/work/";

void run_some_jobs() {
  run("sacctmgr -i add qos secretqos priority=7 MaxTRESPerUser=cpu=500 MaxJobsAccruePU=3");
  run("sacctmgr -i add account secretlab parent=a1 fairshare=3");
  run("scontrol update PartitionName=fat DenyAccounts=secretlab");
  live::submit("-J 'secret|name' -c2 --mem=3G -t 5 --wrap 'sleep 1'", "alice");
  live::submit("-p fat --array=1-3 --wrap 'sleep 1'", "carol");
  run("scancel " + live::submit("--begin=now+1hour", "bob"));
  live::await("accounting to have all four jobs",
              [] { return run("sacct -aXn -o State | grep -c COMPLETED || true") == "4"; });
}

void check_configuration() {
  const SlurmConf written = read_slurm_conf("/run/rig/slurm.conf");
  SlurmConf captured = read_slurm_conf(work + "site/slurm.conf");
  BOOST_TEST(captured.cluster.partitions.at(1).deny_accounts == Names{"secretlab"});
  captured.cluster.partitions[1].deny_accounts.clear();
  BOOST_TEST((captured.cluster.nodes == written.cluster.nodes));
  BOOST_TEST((captured.cluster.partitions == written.cluster.partitions));
  BOOST_TEST((captured.priority == written.priority && captured.scheduler == written.scheduler));
  // The node was drained after the period began.
  BOOST_TEST(captured.unavailable_nodes.empty());
  BOOST_TEST(join(captured.warnings) == join(written.warnings));

  Names warnings;
  const auto associations = read_associations(work + "site/assoc.txt", warnings);
  const auto lab = std::ranges::find(associations, "secretlab", &Association::account);
  BOOST_TEST((lab != associations.end() && lab->parent == "a1" && lab->shares == 3));
  const Qos qos = read_qos(work + "site/qos.txt", warnings).at(1);
  BOOST_TEST((qos.cpu_caps.per_user == 500 && qos.limits.caps_accrual()));
  BOOST_TEST(join(warnings) == "");
}

void check_events() {
  Names warnings;
  const auto outages =
      read_outages(TextInput::open(work + "site/events.txt"), TimeZone(), warnings);
  BOOST_TEST(std::ranges::any_of(outages, [](const NodeEvent& one) {
    return one.nodes == Names{"n3"} && one.period.until == never;
  }));
  const auto reserved =
      read_reservations(TextInput::open(work + "site/reservations.txt"), TimeZone(), warnings);
  BOOST_TEST_REQUIRE(reserved.size() == 1U);
  BOOST_TEST((reserved[0].reservation == "secretclass" && reserved[0].nodes == Names{"n1"}));
  BOOST_TEST(reserved[0].period.until - reserved[0].period.since == hour_s);
}

void check_other_formats(const Trace& captured) {
  run("sacct --allusers --json > jobs.json");
  for (const std::string& file : {work + "jobs.json", std::string("/run/rig/jobcomp.log")}) {
    const Trace trace = read_sacct(file);
    BOOST_TEST(trace.jobs.size() == captured.jobs.size(), file);
    for (const TraceJob& job : trace.jobs) {
      const auto same = std::ranges::find(captured.jobs, job.id, &TraceJob::id);
      BOOST_TEST_REQUIRE((same != captured.jobs.end()), file << " has job " << to_string(job.id));
      BOOST_TEST((job.asked == same->asked && job.run_s == same->run_s &&
                  job.recorded_start_at == same->recorded_start_at &&
                  trace.text(job.user) == captured.text(same->user)),
                 file << ", job " << to_string(job.id));
    }
  }
}

void check_private_data() {
  run("cp $(command -v sjpsim) .");
  const std::string capture = "rig as alice ./sjpsim capture own --since 1h 2>&1";
  BOOST_TEST(!mentions(run(capture), "partial"));
  run("echo PrivateData=events,jobs,reservations,users >> $RIG/slurmdbd.conf && "
      "rig stop slurmdbd && rig start slurmdbd");
  BOOST_TEST(mentions(run(capture), "partial capture"));
  BOOST_TEST(run("cut -d' ' -f1 own/partial.txt | xargs") ==
             "trace.sacct assoc.txt reservations.txt events.txt");
  BOOST_TEST(read_sacct(work + "own/trace.sacct").jobs.size() == 1U);
  run("sacctmgr -i add coordinator account=a1 names=alice");
  BOOST_TEST(mentions(run(capture), "other users' jobs"));
  run("sacctmgr -i modify user alice set AdminLevel=Operator");
  BOOST_TEST(!mentions(run(capture), "partial"));
  BOOST_TEST(run("ls own | xargs") ==
             "assoc.txt events.txt qos.txt reservations.txt slurm.conf trace.sacct");
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_capture_is_a_site_that_validates, *test::needs_root()) {
  const live::Cluster cluster(
      {.conf = {"JobCompType=jobcomp/filetxt", "JobCompLoc=/run/rig/jobcomp.log"}, .dbd = true});
  run_some_jobs();
  run("scontrol update NodeName=n3 State=DRAIN Reason='secret #1'");
  run("scontrol create reservation reservationname=secretclass nodes=n1 users=root starttime=now "
      "duration=60");
  live::await("accounting to have both", [] {
    return run("sacctmgr -n show event | grep -c n3 || true") +
               run("sacctmgr -n show reservation | wc -l") ==
           "11";
  });

  // The user's own zone and formats must not reach the files.
  BOOST_TEST(mentions(run("TZ=XYZ-9 SLURM_TIME_FORMAT=relative sjpsim capture site --since 3d"),
                      "6 nodes"));
  check_configuration();
  const Trace trace = read_sacct(work + "site/trace.sacct");
  BOOST_TEST_REQUIRE(trace.jobs.size() == 4U);
  const TraceJob& first = trace.jobs[0];
  BOOST_TEST((first.asked == BasicTres{2, 0, 3072} && first.limit_s == 300 &&
              trace.text(first.user) == "alice"));
  BOOST_TEST(std::to_string(first.submit_at) ==
             run("SLURM_TIME_FORMAT=%s sacct -Xn -P -j 1 -o Submit"));
  check_events();
  BOOST_TEST(attempt("grep secret site/trace.sacct").text == "");
  BOOST_TEST(run("tail -n +2 site/trace.sacct | cut -d'|' -f2 | sort -u | wc -l") == "2");
  check_other_formats(trace);
  const std::string validation = run("sjpsim validate --site site --parsable2");
  BOOST_TEST(mentions(validation, "|4|"));

  run("sjpsim capture hidden --since 3d --anonymize");
  BOOST_TEST(
      attempt("grep -riE 'secret|alice|bob|carol|\\ba[12]\\b|\\brig\\b|by [0-9]' hidden").text ==
      "");
  BOOST_TEST(run("sjpsim validate --site hidden --parsable2") == validation);

  BOOST_TEST(attempt("sjpsim capture site --since 1h").ok());
  run("mkdir etc && cp /run/rig/slurm.conf etc");
  BOOST_TEST(mentions(attempt("sjpsim capture etc").text, "is not from an earlier capture"));
  BOOST_TEST(run("cmp etc/slurm.conf /run/rig/slurm.conf && ls -A etc") == "slurm.conf");

  check_private_data();

  run("cp -r site before && rig kill slurmdbd");
  BOOST_TEST(mentions(attempt("sjpsim capture site").text, "sacctmgr failed"));
  BOOST_TEST(attempt("diff -r before site").text == "");
}
