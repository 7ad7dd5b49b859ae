// The libslurm adapter and the guard, with no daemon between them and the test.
#include "io/slurm/slurm.hpp"

#include <malloc.h>

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <ctime>

#include "model/daemon/conditional_update.hpp"
#include "model/util/strings.hpp"
#include "tests/live/support/cluster.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;
using live::await;
using live::job_field;
using live::run;
using live::submit;

namespace {

struct Connected {
  explicit Connected(const live::Options& options) : cluster(options) {}

  Snapshot read() const {
    return slurm->read({.queue = true, .accounting = true}, std::time(nullptr));
  }

  JobDetail detail(const std::string& job) const {
    const Snapshot snapshot = read();
    const Job* const found = snapshot.queue->find(*parse_job_id(job));
    BOOST_TEST_REQUIRE(found != nullptr);
    return *found->detail;
  }

  /// A move to `fat`, from the job as it is now.
  JobChange move(const std::string& job) const {
    const JobId id = *parse_job_id(job);
    const JobFields before = fields_of(slurm->read_job(id).value().detail->request);
    return {.job = id,
            .before = before,
            .after = {.partitions = {"fat"},
                      .nodelist = {"n4"},
                      .qos = before.qos,
                      .admin_comment = "5% sjp:pin=n4"}};
  }

  live::Cluster cluster;
  std::shared_ptr<Controller> slurm = connect_slurm();
};

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_machine_is_read_as_configured) {
  const char* const node =
      "NodeName=g1 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=9000 "
      "MemSpecLimit=1000 CoreSpecCount=2 Gres=gpu:2 Features=a,b Weight=7";
  const char* const partition =
      "PartitionName=odd Nodes=g1,n2 MaxTime=INFINITE AllowAccounts=x,y "
      "MaxMemPerCPU=2000 DefMemPerNode=300 PriorityTier=4 OverSubscribe=EXCLUSIVE "
      "RootOnly=YES PreemptMode=OFF State=DRAIN";
  const Connected live(
      {.conf = {"GresTypes=gpu", "EnforcePartLimits=ANY", "PreemptType=preempt/partition_prio",
                "PreemptMode=REQUEUE", node, partition},
       .cloud = true});
  run("scontrol update node=n3 state=drain reason=test");
  run("scontrol create reservation=some users=root starttime=now+1hour duration=10 nodes=n6 "
      "corecnt=3");
  const Snapshot snapshot = live.read();
  const Cluster& cluster = *snapshot.cluster;
  BOOST_TEST((cluster.enforce_part_limits == EnforcePartLimits::any && cluster.counts_memory));
  BOOST_TEST((cluster.default_memory == Memory{1000, true}));
  BOOST_TEST(cluster.preempt_type == "partition_prio");
  // 32 CPUs less two cores of two threads, and 9000 MB less 1000.
  BOOST_TEST((cluster.nodes.at(0) == Node{"g1", {28, 2, 8000}, 2, 2, 7, {"a", "b"}}));
  const Partition odd{.name = "odd",
                      .nodes = {0, 2},
                      .state = PartitionState::drain,
                      .priority_tier = 4,
                      .default_time_s = hour_s,
                      .default_memory = {300, false},
                      .max_memory = {2000, true},
                      .allow_accounts = {"x", "y"},
                      .gated = true,
                      .over_subscribe = OverSubscribe::exclusive};
  BOOST_TEST((cluster.partitions.at(*cluster.find_partition("odd")) == odd));
  BOOST_TEST(cluster.partitions.at(*cluster.default_partition()).preempt_mode == "REQUEUE");
  BOOST_TEST((snapshot.nodes->at(1).condition == NodeCondition::asleep));
  BOOST_TEST((snapshot.nodes->at(3).condition == NodeCondition::unavailable));
  await("three cores of two threads", [&] {
    return live.read().reservations->at(0).parts == std::vector<Reservation::Part>{{6, 6}};
  });

  const std::string job = submit("-p wide -c3 --mem-per-cpu=500 -t 5");
  live::await_field(job, "State", "CONFIGURING");
  // Three CPUs round up to two cores, and memory follows.
  BOOST_TEST((live.detail(job).shares == std::vector<NodeAllocation>{{6, {4, 0, 2000}}}));
  BOOST_TEST((live.read().nodes->at(6).allocated == Tres{4, 0, 2000}));
  run("scontrol update partition=odd state=up rootonly=no allowaccounts=all oversubscribe=no");
  const std::string gpu_job = submit("-p odd --gpus=1 --mem=1536");
  live::await_field(gpu_job, "State", "CONFIGURING");
  BOOST_TEST((live.detail(gpu_job).shares == std::vector<NodeAllocation>{{0, {2, 1, 1536}}}));
  BOOST_TEST(live.read().nodes->at(0).allocated.gpus == 1);
}

BOOST_AUTO_TEST_CASE(a_request_is_read_back_as_it_was_made) {
  const Connected live({.cloud = true});
  const Request plain = {.uid = geteuid(),
                         .partitions = {"slim"},
                         .memory = Memory{1000, true},
                         .time_limit_s = hour_s,
                         .held = true};
  const auto differs_by = [&](const std::string& flags,
                              const std::function<void(Request&)>& change) {
    Request wanted = plain;
    change(wanted);
    BOOST_TEST((live.detail(submit("-H " + flags)).request == wanted), flags);
  };
  differs_by("", [](Request&) {});
  differs_by("-c4", [](Request& it) { it.cpus_per_task = it.min_cpus = 4; });
  differs_by("-n1 -c4", [](Request& it) { it.tasks = 1, it.cpus_per_task = it.min_cpus = 4; });
  differs_by("-n4 -N1",
             [](Request& it) { it.tasks = it.min_cpus = 4, it.min_nodes = it.max_nodes = 1; });
  differs_by("--mem=2G -t 90",
             [](Request& it) { it.memory = Memory{2048}, it.time_limit_s = 5400; });
  differs_by("--mem=0", [](Request& it) { it.memory = Memory{}; });
  differs_by("-w n1 -x n[2-3]",
             [](Request& it) { it.nodelist = {"n1"}, it.exclude = {"n2", "n3"}; });
  // In the releases between, the queue does not tell a held job's tasks from its nodes.
  if (const SlurmVersion version = live.read().cluster->version;
      version.year < 24 || version.year >= 26)
    differs_by("-n4", [](Request& it) { it.tasks = it.min_cpus = 4; });
  if (live.read().cluster->version >= SlurmVersion{23, 11})
    differs_by("--extra=a", [](Request& it) { it.shapes_node = true; });
  differs_by("--exclusive", [](Request& it) { it.exclusive = true; });
  differs_by("--threads-per-core=1", [](Request& it) { it.has_layout = true; });
  differs_by("-d afterok:1", [](Request& it) { it.conditional = true; });

  const JobDetail array = live.detail(submit("-H -J 'a;b' --array=2-1000:2,5%3"));
  BOOST_TEST(array.name == "a;b");
  BOOST_TEST(array.eligible_at == never);
  BOOST_TEST(array.queued_tasks.size() == 501U);
  BOOST_TEST(array.queued_tasks.at(2) == 5U);

  const std::string wide = submit("-n40 --mem-per-cpu=100 -t 30");
  live::await_field(wide, "State", "CONFIGURING");
  Tres held;
  for (const NodeAllocation& share : live.detail(wide).shares) {
    // From 24.11 the queue does not tell how a job's CPUs are spread.
    if (live.read().cluster->version < SlurmVersion{24, 11})
      BOOST_TEST((share.held == live.read().nodes->at(share.node).allocated));
    held += share.held;
  }
  BOOST_TEST((held == Tres{40, 0, 4000}));
  const JobId blocked = *parse_job_id(submit("-N3 --exclusive"));
  await("backfill's plan", [&] { return live.read().queue->plans.size() == 3; });
  BOOST_TEST((live.read().queue->find(blocked)->reason == Reason::resources));
}

BOOST_AUTO_TEST_CASE(what_has_not_changed_is_neither_fetched_nor_copied) {
  const Connected live(
      {.conf = {"MaxNodeCount=16", "SchedulerParameters=bf_interval=-1,sched_interval=-1"},
       .cloud = true});
  const JobId job = *parse_job_id(submit("-H"));
  const Snapshot first = live.read();
  const auto resent = [] {
    return run("grep -c 'dump_jobs, no change' $RIG/log/slurmctld.log || true") == "0";
  };
  run("scontrol setdebug debug3");
  await("a reply of no change", [&] { return live.read().queue == first.queue && !resent(); });
  submit("-H");
  const Snapshot next = live.read();
  BOOST_TEST((next.cluster == first.cluster && next.nodes == first.nodes));
  BOOST_TEST((next.accounting == first.accounting && next.reservations == first.reservations));
  BOOST_TEST(next.queue->jobs.size() == 2U);
  BOOST_TEST((next.queue->find(job)->detail == first.queue->find(job)->detail));

  const Snapshot quick = live.slurm->read({}, next.nodes_read_at + 5);
  BOOST_TEST(quick.queue_read_at == next.queue_read_at);
  run("scontrol create NodeName=extra CPUs=4 State=CLOUD; scontrol update partition=wide "
      "nodes=n6,extra");
  const Snapshot grown = live.slurm->read({}, next.nodes_read_at + 6);
  BOOST_TEST(grown.queue_read_at == next.nodes_read_at + 6);
  BOOST_TEST(grown.nodes->size() == 7U);
  BOOST_TEST(grown.cluster->partitions.at(2).nodes.size() == 2U);
}

BOOST_AUTO_TEST_CASE(an_update_is_made_only_to_the_job_that_was_seen) {
  const Connected live({.cloud = true, .dbd = true, .hook = true});
  const std::string job = submit("-H");
  const JobChange change = live.move(job);
  BOOST_TEST((live.slurm->update_job(change) == UpdateOutcome::applied));
  BOOST_TEST(same_fields(fields_of(live.detail(job).request), change.after));
  BOOST_TEST((live.slurm->update_job(change) == UpdateOutcome::refused));
  BOOST_TEST((live.slurm->update_job({.job = {.number = 999}}) == UpdateOutcome::refused));

  const std::string array = submit("-H --array=0-9");
  BOOST_TEST((live.slurm->update_job(live.move(array + "_4")) == UpdateOutcome::applied));
  BOOST_TEST(live.detail(array + "_4").request.partitions == Names{"fat"});
  BOOST_TEST(live.detail(array).queued_tasks.size() == 9U);
  JobChange rest = live.move(array);
  rest.after.partitions = {"wide"};
  rest.after.nodelist.clear();
  BOOST_TEST((live.slurm->update_job(rest) == UpdateOutcome::applied));
  BOOST_TEST(live.detail(array).request.partitions == Names{"wide"});
  BOOST_TEST(live.detail(array + "_4").request.partitions == Names{"fat"});
  BOOST_TEST(!live.slurm->read_job({.number = parse_job_id(array)->number, .task = 10}));

  // The person's change leaves the fields as they were, so only the guard knows of it.
  const std::string changed = submit("-H --array=0-1") + "_1";
  run("scontrol update job=" + changed + " partition=wide; scontrol update job=" + changed +
      " partition=slim");
  BOOST_TEST((live.slurm->update_job(live.move(changed)) == UpdateOutcome::refused));

  JobChange wrong = live.move(submit("-H"));
  wrong.after.partitions = {"none"};
  BOOST_TEST(error_of([&] {
               live.slurm->update_job(wrong);
             }).ends_with("Invalid partition name specified"));
}

BOOST_AUTO_TEST_CASE(without_the_hook_the_expectation_is_stored) {
  const Connected live({.cloud = true});
  const std::string job = submit("-H");
  BOOST_TEST((live.slurm->update_job(live.move(job)) == UpdateOutcome::applied));
  BOOST_TEST(guard_was_absent(live.detail(job).request.admin_comment));
  BOOST_TEST(live.detail(job).mark.pin == "n4");
  BOOST_TEST(read_slurm_facts().job_submit_plugins.empty());
}

BOOST_AUTO_TEST_CASE(qos_and_associations_are_read_and_caps_are_written, *test::needs_root()) {
  const Connected live({.cloud = true, .dbd = true, .hook = true});
  run("sacctmgr -i add qos low priority=5 MaxTRESPerUser=cpu=8,mem=1G MaxWall=10 Flags=DenyOnLimit "
      "MaxSubmitJobsPerUser=3 Preempt=normal PreemptMode=requeue GraceTime=30 &&"
      "sacctmgr -i modify account a2 set qos+=low defaultqos=low MaxJobs=4 &&"
      "sacctmgr -i add user carol account=a1 partition=fat");
  await("the association", [&] { return live.read().accounting->associations.size() == 9; });
  const Accounting accounting = *live.read().accounting;
  const Qos low{.name = "low",
                .priority = 5,
                .cpu_caps = {.per_user = 8},
                .limits = {.max_wall_s = 600,
                           .others = {{TresLimit::Scope::user, "mem", false, 1024}},
                           .further = {{FurtherLimit::Key::submit_jobs_per_user, "", 3}}},
                .flags = {"DenyOnLimit"},
                .preempts = {"normal"},
                .preempt_mode = "REQUEUE",
                .grace_s = 30};
  BOOST_TEST((*accounting.find_qos("low") == low));
  BOOST_TEST((*accounting.find_qos("normal") == Qos{.name = "normal"}));
  const auto has = [&](const Association& wanted) {
    return std::ranges::any_of(accounting.associations, [&](Association one) {
      std::ranges::sort(one.qos);
      return one == wanted;
    });
  };
  BOOST_TEST(has({.account = "a1", .parent = "root", .qos = {"normal"}}));
  BOOST_TEST(
      has({.account = "a1", .user = "carol", .uid = 61003, .partition = "fat", .qos = {"normal"}}));
  BOOST_TEST(has({.account = "a2",
                  .user = "carol",
                  .uid = 61003,
                  .is_default = true,
                  .default_qos = "low",
                  .qos = {"low", "normal"},
                  .limits = {.jobs_per_user = 4}}));

  for (const CpuCaps caps : {CpuCaps{16, 32}, CpuCaps{16, 32}, CpuCaps{.per_user = 8}}) {
    live.slurm->set_cpu_caps("low", caps);
    BOOST_TEST((live.slurm->read_cpu_caps("low") == caps));
    await("slurmctld's copy",
          [&] { return live.read().accounting->find_qos("low")->cpu_caps == caps; });
  }
  BOOST_TEST((*live.read().accounting->find_qos("low") == low));
  BOOST_TEST(!live.slurm->read_cpu_caps("none"));
  BOOST_CHECK_THROW(live.slurm->set_cpu_caps("none", {}), ControllerError);

  const SlurmFacts facts = read_slurm_facts();
  BOOST_TEST(facts.controller_version == libslurm_version());
  BOOST_TEST(facts.has_lua_plugin.value_or(false));
  BOOST_TEST((facts.may_update && facts.has_slurmdbd && contains(facts.job_submit_plugins, "lua")));
}

BOOST_AUTO_TEST_CASE(reading_a_job_does_not_leak_its_comment) {
  constexpr std::size_t comment_bytes = 1000;
  constexpr std::size_t reads = 200;
  const Connected live({.cloud = true});
  const std::string job = submit("--hold --wrap true");
  run("scontrol update job=" + job + " admincomment=" + std::string(comment_bytes, 'x'));
  const auto heap_after = [&](std::size_t times) {
    for (; times > 0; --times) {
      const Job read = live.slurm->read_job(*parse_job_id(job)).value();
      BOOST_TEST_REQUIRE(read.detail->request.admin_comment.size() == comment_bytes);
    }
    return mallinfo2().uordblks;
  };
  const std::size_t before = heap_after(10);
  BOOST_TEST(heap_after(reads) < before + (reads * comment_bytes / 4));
}

BOOST_AUTO_TEST_CASE(a_controller_that_is_down_is_named_and_then_found_again) {
  const Connected live({.conf = {"MessageTimeout=2"}, .cloud = true});
  const Snapshot before = live.read();
  BOOST_TEST(live.slurm->is_active());
  run("rig stop slurmctld");
  BOOST_TEST(error_of([&] { live.read(); }).find("Unable to contact slurm controller") !=
             std::string::npos);
  run("rig start slurmctld");
  BOOST_TEST((live.read().cluster == before.cluster));
}

BOOST_AUTO_TEST_CASE(a_faulty_slurm_conf_is_an_error_and_not_the_end) {
  const auto connect = [] { (void)connect_slurm(); };
  BOOST_TEST(error_of(connect).starts_with("cannot read SLURM_CONF"));
  run("echo NoSuchKey=1 >$SLURM_CONF");
  BOOST_TEST(error_of(connect).ends_with("NoSuchKey"), error_of(connect));
  run("rm $SLURM_CONF");
}
