// Rules `guard` and `people-win`: our updates against job starts, requeues and people.
#include <boost/test/unit_test.hpp>
#include <map>
#include <random>

#include "model/daemon/conditional_update.hpp"
#include "model/util/strings.hpp"
#include "tests/live/support/cluster.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;
using namespace sjp::live;

namespace {

/// A pin to n1, decided on the job as it is now. Sent by scontrol, it meets the guard alone.
std::string late_pin(const std::string& job) {
  const std::string qos = job_field(job, "QOS");
  const JobChange change{.before = {.partitions = split(job_field(job, "Partition")),
                                    .qos = qos == "(null)" ? "" : qos,
                                    .admin_comment = job_field(job, "admin_comment")},
                         .after = {.admin_comment = "sjp:pin=n1"}};
  return "scontrol update job=" + job +
         " ReqNodeList=n1 AdminComment=" + shell_word(guarded_comment(change));
}

int number(const std::string& text) { return parse_number<int>(text).value(); }

int log_lines(const std::string& pattern) {
  return number(attempt("grep -cE '" + pattern + "' $RIG/log/slurmctld.log").text);
}

constexpr const char* fill_slim = "-p slim -N3 --exclusive";

}  // namespace

BOOST_AUTO_TEST_CASE(a_pin_that_comes_after_the_start_resizes_a_job_only_without_the_guard) {
  for (const bool guarded : {false, true}) {
    const live::Cluster cluster({.hook = guarded});
    const std::string job = submit("-H -n90");
    const std::string update = late_pin(job);
    run("scontrol release " + job);
    await_field(job, "State", "RUNNING");
    BOOST_TEST(attempt(update).ok() == !guarded);
    BOOST_TEST(job_field(job, "NumCPUs") == (guarded ? "90" : "32"));
  }
}

BOOST_AUTO_TEST_CASE(a_users_change_stands_against_an_update_decided_before_it,
                     *test::needs_root()) {
  const live::Cluster cluster({.cloud = true, .dbd = true, .hook = true});
  for (const char* change : {"partition=fat", "reqnodelist=n2", "excnodelist=n1"}) {
    const std::string job = submit("-H", "alice");
    const std::string update = late_pin(job);
    run("rig as alice scontrol update job=" + job + " " + change);
    BOOST_TEST(!attempt(update).ok(), change);
    BOOST_TEST(job_field(job, "ReqNodes") != "n1");
  }
}

BOOST_AUTO_TEST_CASE(a_user_can_move_a_pinned_job_even_with_sjpd_dead, *test::needs_root()) {
  const live::Cluster cluster(
      {.conf = {"EnforcePartLimits=ALL"}, .cloud = true, .dbd = true, .hook = true});
  const std::string job = submit("-H", "alice");
  run(late_pin(job));
  run("rig as alice scontrol update job=" + job + " partition=fat && scontrol release " + job);
  await_field(job, "State", "CONFIGURING");
  BOOST_TEST(job_field(job, "Partition") == "fat");
}

BOOST_AUTO_TEST_CASE(a_pinned_job_whose_user_excludes_a_node_ends_in_its_own_partitions,
                     *test::needs_root()) {
  const live::Cluster cluster(
      {.cloud = true,
       .dbd = true,
       .hook = true,
       .settings = {"cadence.queue_poll_interval=1", "cadence.act_interval=1"}});
  const std::string job = submit("-H -p slim", "alice");
  run("scontrol update job=" + job +
      " ReqNodeList=n1 AdminComment='sjp:pin=n1;from=slim,fat;in=slim;was=slim'");
  // The guard forgets that a person set this pin.
  run("rig stop slurmctld && rig start slurmctld");
  run("rig as alice scontrol update job=" + job + " excnodelist=n2 && rig start sjpd");
  await("the release", [&] { return job_field(job, "admin_comment").starts_with("sjp:released"); });
  BOOST_TEST(job_field(job, "Partition") == "slim");
}

BOOST_AUTO_TEST_CASE(under_a_topology_plugin_sjpd_finishes_taking_the_pin_off) {
  const live::Cluster cluster(
      {.cloud = true,
       .dbd = true,
       .hook = true,
       .settings = {"cadence.queue_poll_interval=1", "cadence.act_interval=1"}});
  run("echo 'SwitchName=s Nodes=n[1-6]' >$RIG/topology.conf; echo TopologyPlugin=topology/tree "
      ">>$SLURM_CONF;"
      "rig stop slurmctld && rig start slurmctld");
  const std::string job = submit("-H");
  run(late_pin(job));
  run("scontrol update job=" + job + " partition=fat && scontrol release " + job +
      " && rig start sjpd");
  await_field(job, "State", "CONFIGURING");
  BOOST_TEST(job_field(job, "Partition") == "fat");
}

BOOST_AUTO_TEST_CASE(a_moved_job_has_its_age_back_within_two_queue_reads) {
  constexpr int queue_read_s = 3;
  // Slurm's own recalculation is an hour away, and age is worth a point a millisecond.
  const live::Cluster cluster(
      {.conf = {"PriorityWeightAge=3600000", "PriorityMaxAge=60", "PriorityCalcPeriod=60"},
       .cloud = true,
       .dbd = true,
       .sjpd = "enforce",
       .settings = {"cadence.queue_poll_interval=" + std::to_string(queue_read_s),
                    "cadence.act_interval=1", "recheck.interval=0", "policy.always_place=true",
                    "policy.score=\"phi\"", "pin.max_age=60",
                    "starvation.budget_hours.fat=0.002"}});
  for (const char* flags : {fill_slim, "-p fat -N2 --exclusive", "-p wide --exclusive"}) {
    await_field(submit(flags), "State", "CONFIGURING");
  }
  await_table();
  const std::string job = submit("-c2 --mem=100G");
  await("the move",
        [&] { return job_field(job, "admin_comment").find("widened=") != std::string::npos; });
  // It has waited its budget of 7 s.
  await("its age", [&] { return number(job_field(job, "PriorityLong")) >= 7000; });
  const Names times =
      split(run("grep 'setting admin_comment.*widened' $RIG/log/slurmctld.log | wc -l"), '\n');
  BOOST_TEST(number(times.at(0)) == 2, "a move and one touch");
  // The priority dates from the touch, so it tells when that was.
  const Mark mark = parse_comment(job_field(job, "admin_comment")).mark;
  const Time submit_at = number(run("SLURM_TIME_FORMAT=%s squeue -hj " + job + " -o %V"));
  const Time touched_at = submit_at + number(job_field(job, "PriorityLong")) / 1000;
  BOOST_TEST_MESSAGE("the age was back " << touched_at - *mark.changed_at << " s after the move");
  BOOST_TEST(touched_at - *mark.changed_at <= 2 * queue_read_s + 2);
}

BOOST_TEST_DECORATOR(*test::needs_root())
BOOST_AUTO_TEST_CASE(in_a_churning_queue_no_job_is_resized_or_stranded_and_users_win) {
  const live::Cluster cluster(
      {.conf = {"SelectTypeParameters=CR_CPU_Memory", "AuthInfo=cred_expire=5"},
       .dbd = true,
       .sjpd = "enforce",
       .settings = {"cadence.node_poll_interval=0.2", "cadence.score_interval=0.2",
                    "cadence.queue_poll_interval=0.3", "cadence.act_interval=0.3",
                    "recheck.interval=1", "recheck.settle_max=1", "pin.release_after=1",
                    "pin.max_age=60", "pin.wait_for_room=true",
                    "general.max_updates_per_minute=6000"}});
  std::mt19937 random(1);
  std::map<std::string, std::string> cpus_of;
  std::map<std::string, std::string> partition_chosen;
  const auto any_of = [&](const std::string& state) {
    const Names jobs = split(run("squeue -ho %i -t " + state), '\n');
    return jobs.empty() ? "" : jobs[random() % jobs.size()];
  };
  for (int round = 0; round < 70; ++round) {
    const std::string cpus = std::to_string(8 + random() % 17);
    const std::string mem_gb = std::to_string(4 + random() % 100);
    const Names flags = {"-N1 -t 1 --wrap 'sleep 1' -n", cpus, "--mem", mem_gb + "G"};
    cpus_of[submit(join(flags, " "), "alice")] = cpus;
    if (round % 7 == 0) attempt("scontrol requeue " + any_of("R"));
    const std::string job = round % 3 == 0 ? any_of("PD") : "";
    // Only a real change counts as the user's choice.
    const std::string partition = random() % 2 == 0 ? "fat,wide,slim" : "wide,slim";
    const Names update = {"rig as alice scontrol update", "job=" + job, "partition=" + partition};
    // A change of ours in between may have given the job those very partitions.
    const std::string mark = job.empty() ? "" : job_field(job, "admin_comment");
    if (job.empty() || same_set(split(job_field(job, "Partition")), split(partition)) ||
        !attempt(join(update, " ")).ok())
      continue;
    partition_chosen.erase(job);
    if (job_field(job, "admin_comment") == mark) partition_chosen[job] = partition;
  }
  await(
      "every job to end",
      [&] {
        for (const std::string& line : split(run("squeue -ht PD -o '%i %P'"), '\n')) {
          const Names job = split(line, ' ');
          const auto chosen = partition_chosen.find(job[0]);
          if (chosen != partition_chosen.end())
            BOOST_TEST_REQUIRE(same_set(split(job[1]), split(chosen->second)), line);
        }
        return run("squeue -h").empty();
      },
      240);

  for (const auto& [job, cpus] : cpus_of) {
    BOOST_TEST(run("squeue -ht all -o '%T %C' -j " + job) == "COMPLETED " + cpus, "job " << job);
  }
  BOOST_TEST(log_lines("setting nodes to|non-runnable") == 0);
  const int updates = log_lines("setting admin_comment");
  BOOST_TEST_MESSAGE(updates << " updates of ours raced " << partition_chosen.size()
                             << " of a user's and " << log_lines("Requeuing") << " requeues");
  BOOST_TEST((updates >= 10 && partition_chosen.size() >= 5));
}
