// The life of a job on a real slurmctld, with the hook and sjpd in enforce mode.
#include <boost/test/unit_test.hpp>

#include "model/slurm/admin_comment.hpp"
#include "model/util/strings.hpp"
#include "tests/live/support/cluster.hpp"
#include "tests/support/mark_text.hpp"

using namespace sjp;
using namespace sjp::live;

namespace {

/// The score is the one that pins and narrows most readily.
std::vector<std::string> brisk(std::vector<std::string> more = {}) {
  more.insert(more.begin(),
              {"policy.score=\"phi\"", "cadence.queue_poll_interval=1", "cadence.act_interval=1",
               "recheck.interval=1", "recheck.settle_max=2", "pin.max_age=60"});
  return more;
}

MarkText mark_of(const std::string& job) {
  return MarkText(parse_comment(job_field(job, "admin_comment")).mark);
}

void await_mark(const std::string& job, const std::string& key) {
  await("job " + job + " to be marked " + key, [&] { return mark_of(job).has(key); });
}

/// Waits until the hook's table shows the job's node as busy as Slurm does.
std::string start(const std::string& flags) {
  const std::string job = submit(flags);
  await("job " + job + " to start", [&] { return !job_field(job, "NodeList").empty(); });
  await_table();
  return job;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_fat_job_goes_to_the_fat_partitions_and_without_sjpd_to_the_sites) {
  const live::Cluster cluster({.machine = "slim-fat",
                               .cloud = true,
                               .sjpd = "enforce",
                               .settings = {"pin.max_age=5", "policy.score=\"phi\""}});
  std::string job;
  await("a fresh table", [&] { return !mark_of(job = submit("-c1 --mem=32G")).has("skipped"); });
  const MarkText mark = mark_of(job);
  BOOST_TEST(mark.text(mark.has("pin") ? "from" : "placed") == "fat1,fat2");
  BOOST_TEST(mark.text("job") == "1c,32G,32.0G/c");
  await_field(job, "State", "CONFIGURING");
  BOOST_TEST(job_field(job, "Partition") == "fat1");

  run("rig kill sjpd");
  await("the table to go stale",
        [&] { return mark_of(job = submit("-H -c1 --mem=32G")).text("skipped") == "stale"; });
  BOOST_TEST(job_field(job, "Partition") == "slim1");
  run("rm /run/sjp/table");
  job = submit("-c1 --mem=32G");
  await_field(job, "State", "CONFIGURING");
  BOOST_TEST(job_field(job, "Partition") == "slim1");
  BOOST_TEST(job_field(job, "admin_comment") == "sjp:skipped=no table");
}

BOOST_AUTO_TEST_CASE(a_pinned_job_runs_on_its_node_and_a_pin_that_cannot_start_is_released) {
  const live::Cluster cluster(
      {.sjpd = "enforce", .settings = brisk({"pin.release_after=3", "recheck.interval=0"})});
  // n3 keeps 28 CPUs and 8 GB, which only a job that is light on memory can use.
  start("-w n3 -c4 --mem=120G");
  const std::string light = submit("-c4 --mem=1G --wrap 'echo $SLURMD_NODENAME >ran_on'");
  BOOST_TEST(mark_of(light).text("pin") == "n3");
  await_field(light, "State", "COMPLETED");
  BOOST_TEST(run("cat ran_on") == "n3");

  // The hook's table cannot learn that n3 has filled up.
  await_table();
  run("kill -STOP $(rig pid sjpd)");
  await_field(submit("-w n3 -c28 --mem=1G"), "State", "RUNNING");
  const std::string stuck = submit("-c4 --mem=1G");
  BOOST_TEST(job_field(stuck, "ReqNodes") == "n3");
  const Names partitions = split(mark_of(stuck).text("from"));
  run("kill -CONT $(rig pid sjpd)");
  await_field(stuck, "State", "RUNNING");
  BOOST_TEST(mark_of(stuck).text("released") == "n3");
  BOOST_TEST(job_field(stuck, "ReqNodes") == "");
  BOOST_TEST(contains(partitions, job_field(stuck, "Partition")));
}

BOOST_AUTO_TEST_CASE(a_waiting_job_is_moved_when_room_opens) {
  const live::Cluster cluster({.cloud = true, .sjpd = "enforce", .settings = brisk()});
  start("-p slim -N3 --exclusive");
  start("-p wide --exclusive");
  const std::string blocker = start("-p fat -N2 --exclusive");
  const std::string job = submit("-c4 --mem=8G");
  BOOST_TEST(mark_of(job).text("skipped") == "no room");
  BOOST_TEST(job_field(job, "Partition") == "slim");

  run("scancel " + blocker);
  await_field(job, "State", "CONFIGURING");
  BOOST_TEST(job_field(job, "Partition") == "fat");
  BOOST_TEST(mark_of(job).text("moved") == "slim>fat");
}

BOOST_AUTO_TEST_CASE(a_starved_job_is_widened) {
  const live::Cluster cluster({.cloud = true,
                               .sjpd = "enforce",
                               .settings = brisk({"policy.always_place=true", "recheck.interval=0",
                                                  "starvation.budget_hours.fat=0.001"})});
  for (const char* flags : {"-p slim -N3", "-p fat -N2", "-p wide"})
    start(std::string(flags) + " --exclusive");
  const std::string job = submit("-c2 --mem=100G");
  BOOST_TEST(mark_of(job).text("room") == "no");
  BOOST_TEST(!contains(split(mark_of(job).text("placed")), "slim"));
  await_mark(job, "widened");
  BOOST_TEST(same_set(split(job_field(job, "Partition")), {"slim", "fat", "wide"}));
}

BOOST_AUTO_TEST_CASE(a_burst_never_pins_more_to_a_node_than_it_has_free) {
  const live::Cluster cluster(
      {.machine = "slim-fat",
       .cloud = true,
       .sjpd = "enforce",
       .settings = brisk({"pin.max_age=200", "pin.min_gain=0", "pin.min_ratio_gain=0"})});
  start("-w node13 -c200 --mem=1300G");
  start("-w node16 -c100 --mem=100G");
  const Names nodes =
      split(run("sinfo -hN -O 'NodeList: ,CPUsState: ,Memory: ,AllocMem:' | tr / ' '"), '\n');
  // No read of the queue or the nodes comes between the first job and the last.
  run("kill -STOP $(rig pid sjpd)");
  run("for n in {1..200}; do sbatch -Q -J burst --wrap true -c$((4 + n % 3 * 6)) --mem=$((8 + n % "
      "5 * 20))G; done");
  const auto sum = [](const std::string& node, int column) {
    return *parse_number<int>(run("squeue -hn burst -o '%n %c %m' | awk '$1 == \"" + node +
                                  "\" { sum += $" + std::to_string(column) +
                                  " } END { print sum + 0 }'"));
  };
  int filled = 0;
  for (const std::string& line : nodes) {
    // The name; allocated, idle, other and all CPUs; all and allocated memory.
    const Names node = split(line, ' ');
    const int free_cpus = *parse_number<int>(node.at(2));
    const int free_gb = (*parse_number<int>(node.at(5)) - *parse_number<int>(node.at(6))) / 1024;
    const int cpus = sum(node[0], 2);
    const int mem_gb = sum(node[0], 3);
    BOOST_TEST((cpus <= free_cpus && mem_gb <= free_gb),
               line << " has pins for " << cpus << " CPUs, " << mem_gb << " GB");
    filled += cpus > free_cpus - 16 || mem_gb > free_gb - 88 ? 1 : 0;
  }
  BOOST_TEST(filled >= 3, "the pins filled only " << filled << " nodes");
}

BOOST_AUTO_TEST_CASE(a_name_or_comment_full_of_separators_stays_text) {
  const live::Cluster cluster({.cloud = true, .sjpd = "enforce", .settings = brisk()});
  const std::string text = "a;b|c=d %s%n\nsjp:pin=n1;expect=x";
  const std::string job =
      submit("-H -c1 --mem=1G -J " + shell_word(text) + " --comment " + shell_word(text));
  run("scontrol update job=" + job + " comment=" + shell_word(text + "!"));
  BOOST_TEST(job_field(job, "Name") == text);
  BOOST_TEST(job_field(job, "Comment") == text + "!");
  BOOST_TEST((mark_of(job).has("placed") && !mark_of(job).has("pin")));
}

BOOST_AUTO_TEST_CASE(the_default_score_pins_only_a_job_that_would_strand_cpus_at_the_closest_fit) {
  const live::Cluster cluster(
      {.machine =
           "NodeName=n[1-3] CPUs=32 RealMemory=131072\nPartitionName=main Nodes=ALL Default=YES\n",
       .cloud = false,
       .sjpd = "enforce",
       .settings = {"cadence.queue_poll_interval=1", "pin.max_age=60"}});
  start("-w n1 -c16 --mem=100G");
  start("-w n2 -c14 --mem=14G");
  const std::string heavy = start("-c1 --mem=24G");
  BOOST_TEST((mark_of(heavy).text("pin") == "n2" && job_field(heavy, "NodeList") == "n2"));
  const std::string light = start("-c8 --mem=8G");
  BOOST_TEST((mark_of(light).has("placed") && !mark_of(light).has("pin")));
}

BOOST_AUTO_TEST_CASE(the_printed_set_up_lends_past_an_associations_caps) {
  const live::Cluster cluster(
      {.dbd = true, .sjpd = "enforce", .settings = brisk({"limits.mode=\"flex\""})});
  const auto restart = [] {
    run("rig kill sjpd && rig start sjpd");
    await_table();
  };
  run("sacctmgr -iQ modify user alice set MaxJobs=1 GrpTRES=mem=3000 && sacctmgr -iQ modify user "
      "bob set MaxJobs=0");
  run("sacctmgr -iQ add qos only && sacctmgr -iQ modify user carol set qos=only");
  await("the controller to know carol's QOS",
        [] { return attempt("rig as carol sbatch --test-only --qos=only --wrap true").ok(); });
  await("the controller to know the caps",
        [] { return attempt("scontrol show assoc_mgr users=bob flags=assoc").has("MaxJobs=0"); });
  restart();
  BOOST_TEST(attempt("sjpctl doctor").has("there is no QOS flex-normal"));
  run("sjpctl loans setup >loans.sh && sh loans.sh && sh loans.sh");
  BOOST_TEST(run("sjpctl loans setup") == "");
  await("the controller to know the QOS",
        [] { return attempt("scontrol show assoc_mgr flags=qos").has("QOS=flex-normal"); });
  restart();

  BOOST_TEST(job_field(submit("-H -c1 --mem=1G", "carol"), "QOS") == "only");
  BOOST_TEST(!attempt("rig as alice sbatch --qos=flex-normal --wrap true").ok());
  const std::string blocked = submit("-c1 --mem=1G", "bob");
  const std::string too_large = submit("-c1 --mem=4G", "alice");
  await_field(submit("-c1 --mem=2G", "alice"), "State", "RUNNING");
  const std::string wide = submit("-N2 --mem=1G", "alice");
  const std::string array = submit("--array=1-2 -c1 --mem=2G", "alice");
  for (const std::string& job : {wide, array + "_1", array + "_2"}) {
    await_field(job, "State", "RUNNING");
    BOOST_TEST(job_field(job, "QOS") == "flex-normal");
  }
  for (const std::string& job : {blocked, too_large})
    BOOST_TEST((job_field(job, "State") == "PENDING" && job_field(job, "QOS") == "normal"), job);
  await("the refusals", [&] { return attempt("sjpctl loans").has("above_limit"); });
  BOOST_TEST(run("sjpctl explain " + blocked + " --json | jq -r .no_loan") == "above_limit");
}

BOOST_AUTO_TEST_CASE(under_the_file_of_init_observe_foretells_enforce) {
  const live::Cluster cluster({.cloud = true, .sjpd = "observe"});
  run(R"(sjpctl init >new.toml && printf '[[topology.alternatives]]\nfrom = "slim"\nto = "fat"\nmin_mem_per_cpu = "2G"\n' >>new.toml &&
         cp new.toml $SJP_CONFIG && sjpctl reload)");
  const std::vector<std::pair<std::string, std::string>> jobs = {{"-c1 --mem=1G", "slim"},
                                                                 {"-c1 --mem=3G", "fat,slim"},
                                                                 {"-p slim -c1 --mem=3G", "slim"},
                                                                 {"-N2 --mem=3G", "fat,slim"}};
  const auto sorted = [](const std::string& command) {
    return run(command + " | tr , '\\n' | sort | paste -sd,");
  };
  await_table();
  for (const auto& [flags, partitions] : jobs) {
    const std::string log = "sjpctl log --json " + submit("-H " + flags);
    await("the journal", [&] { return run(log) != "[]"; });
    BOOST_TEST(sorted(log + " | jq -r '.[0].detail.partitions | join(\",\")'") == partitions,
               flags);
  }
  run("sjpctl mode enforce");
  await_table();
  for (const auto& [flags, partitions] : jobs)
    BOOST_TEST(sorted("echo " + job_field(submit("-H " + flags), "Partition")) == partitions,
               flags);

  run("scontrol release $(squeue -ho %i) && sbatch --time-min=1 --mem=1G --wrap true");
  await("the coverage", [] {
    return run("sjpctl report --json | jq -c '.coverage | map_values(.jobs)'") ==
           R"({"constraint":1,"placed":8})";
  });
}
