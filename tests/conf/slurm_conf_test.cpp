#include "io/slurm_conf/slurm_conf.hpp"

#include "tests/support/files.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/skip.hpp"

using namespace sjp;
using test::mentions;

namespace {

/// With a small machine after the lines.
SlurmConf with_machine(const std::string& lines, const Names& overrides = {}) {
  return parse_slurm_conf("SelectType=select/cons_tres\n" + lines +
                              "\nNodeName=z CPUs=4 RealMemory=1000\nPartitionName=last Nodes=z\n",
                          overrides);
}

Node node_of(const std::string& keys) {
  return with_machine("NodeName=a " + keys).cluster.nodes[0];
}

std::string members(const Cluster& cluster, std::string_view partition) {
  Names names;
  for (const NodeIndex node : cluster.partitions[cluster.find_partition(partition).value()].nodes) {
    names.push_back(cluster.nodes[node].name);
  }
  return join(names);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(slurm_conf_file)

BOOST_AUTO_TEST_CASE(case_quotes_comments_and_continuations_change_nothing) {
  const Cluster plain = with_machine("NodeName=a CPUs=8 RealMemory=64 Features=x,y#1").cluster;
  const Cluster dressed =
      with_machine("  nodename = a \\ # goes on\r\n\tcpus=8 \\\nREALMEMORY=\"64\" Feature=\"x,y\"")
          .cluster;
  BOOST_TEST((plain == dressed));
  BOOST_TEST(node_of("Features=c\\#").features == Names{"c#"});
}

BOOST_AUTO_TEST_CASE(cpus_follow_from_the_layout_as_in_slurmctld) {
  BOOST_TEST(node_of("Sockets=2 CoresPerSocket=4 ThreadsPerCore=2").capacity.cpus == 16);
  BOOST_TEST(node_of("Boards=2 SocketsPerBoard=2 CoresPerSocket=4").capacity.cpus == 16);
  BOOST_TEST(node_of("Procs=16 CoresPerSocket=4 ThreadsPerCore=2").sockets == 2);
  // Where CPUs count cores, threads are not scheduled.
  BOOST_TEST(node_of("CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2").threads_per_core == 1);
  const SlurmConf overruled = with_machine("NodeName=a CPUs=7 Sockets=2 CoresPerSocket=4");
  BOOST_TEST(overruled.cluster.nodes[0].capacity.cpus == 8);
  BOOST_TEST(mentions(overruled.warnings, "CPUs=7 fits neither"));
}

BOOST_AUTO_TEST_CASE(specialised_cores_and_memory_are_not_capacity) {
  const std::string shape = "Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=1000 ";
  BOOST_TEST((node_of(shape + "CoreSpecCount=2 MemSpecLimit=100").capacity == Tres{12, 0, 900}));
  // CPUs 0 and 1 are one core, and CPU 4 takes another.
  BOOST_TEST(node_of(shape + "CpuSpecList=0-1,4").capacity.cpus == 12);
}

BOOST_AUTO_TEST_CASE(default_lines_add_up_and_apply_from_where_they_stand) {
  const Cluster cluster = with_machine(R"(
    NodeName=DEFAULT CPUs=8 RealMemory=100 Feature=old
    NodeName=a
    NodeName=default RealMemory=200
    NodeName=b Features=new
    PartitionName=DEFAULT MaxTime=2-12 Priority=5
    PartitionName=p Nodes=a Default=YES DefaultTime=30:00
    PartitionName=q Nodes=b Default=YES MaxTime=0:30 PriorityTier=2)")
                              .cluster;
  BOOST_TEST((cluster.nodes[0].capacity == Tres{8, 0, 100}));
  BOOST_TEST((cluster.nodes[1].capacity == Tres{8, 0, 200}));
  BOOST_TEST(cluster.nodes[1].features == Names{"new"});
  const Partition& first = cluster.partitions[0];
  const Partition& second = cluster.partitions[1];
  BOOST_TEST((first.max_time_s == 60 * hour_s && first.default_time_s == 30 * minute_s));
  BOOST_TEST((second.max_time_s == minute_s && second.priority_tier == 5 &&
              second.priority_job_factor == 5));
  BOOST_TEST((!first.is_default && second.is_default));
}

BOOST_AUTO_TEST_CASE(partitions_name_ranges_sets_and_all_in_the_controllers_order) {
  const SlurmConf conf = with_machine(R"(
    PartitionName=all Nodes=ALL
    PartitionName=mixed Nodes=fast,n10,n2
    PartitionName=empty Nodes=""
    NodeSet=fast Feature=ssd
    NodeName=n[10,2] State=DRAIN
    NodeName=r[1-2]n[1-2] Feature=ssd
    DownNodes=r2n2 Reason="no disk")");
  BOOST_TEST(members(conf.cluster, "all") == "n2,n10,r1n1,r1n2,r2n1,r2n2,z");
  BOOST_TEST(members(conf.cluster, "mixed") == "n2,n10,r1n1,r1n2,r2n1,r2n2");
  BOOST_TEST(members(conf.cluster, "empty").empty());
  BOOST_TEST(conf.unavailable_nodes == (std::vector<NodeIndex>{0, 1, 5}));
}

BOOST_AUTO_TEST_CASE(policy_is_read_in_slurms_units) {
  const SlurmConf conf = with_machine(R"(
    SelectTypeParameters=CR_CPU,CR_LLN EnforcePartLimits=YES AccountingStorageEnforce=safe
    PriorityType=priority/multifactor PriorityWeightAge=5 PriorityWeightAge=1k
    PriorityWeightTRES=CPU=2,Mem=512G,GRES/gpu=-3 PriorityFlags=NO_FAIR_TREE,NO_NORMAL_QOS
    PriorityDecayHalfLife=14-0 PriorityUsageResetPeriod=monthly
    SchedulerParameters= bf_window=60,bf_interval=5,bf_busy_nodes,bf_window=7)");
  const Cluster& cluster = conf.cluster;
  BOOST_TEST((cluster.allocation_unit == AllocationUnit::cpu && !cluster.counts_memory));
  BOOST_TEST((cluster.least_loaded_nodes && cluster.enforces_limits && cluster.weighs_age));
  BOOST_TEST((cluster.enforce_part_limits == EnforcePartLimits::any));
  BOOST_TEST((conf.priority == PriorityPolicy{.multifactor = true,
                                              .weight_age = 1024,
                                              .weight_cpu = 2,
                                              .weight_mem = 0.5,
                                              .weight_gpu = -3,
                                              .decay_half_life_s = 14 * day_s,
                                              .usage_reset = UsageReset::monthly,
                                              .fair_tree = false,
                                              .normal_qos = false}));
  BOOST_TEST((conf.scheduler ==
              SchedulerPolicy{.bf_interval_s = 5, .bf_window_s = hour_s, .bf_busy_nodes = true}));
  BOOST_TEST(conf.warnings.empty());
  BOOST_TEST(!with_machine("SchedulerType=sched/builtin").scheduler.backfill);
  BOOST_TEST(!with_machine("SchedulerParameters=bf_interval=-1").scheduler.backfill);
}

BOOST_AUTO_TEST_CASE(what_is_not_modelled_warns_once_by_name) {
  const SlurmConf conf = with_machine(R"(
    MCSPlugin=mcs/user
    MCSPlugin=mcs/group
    OverTimeLimit=0
    SuspendTime=-1
    FastSchedule=1
    SlurmctldHost=ctl (10.0.0.1)
    SchedulerParameters=bf_continue,max_script_size=1
    PartitionName=p OverSubscribe=FORCE:4 AllowGroups=ALL
    PartitionName=q Shared=YES)");
  BOOST_TEST(join(conf.warnings, "\n") ==
             "MCSPlugin is not modelled\nOverSubscribe is not modelled: jobs never share a CPU");
  BOOST_TEST(conf.slight == Names{"bf_continue"});
  BOOST_TEST(
      mentions(with_machine("PriorityWieghtAge=1").warnings, "the nearest is PriorityWeightAge"));
  BOOST_TEST(
      mentions(with_machine("SchedulerParameters=bf_window=0").warnings, "the default is used"));
}

BOOST_AUTO_TEST_CASE(overrides_come_last) {
  const SlurmConf conf =
      with_machine("DefMemPerNode=5 Licenses=a SchedulerParameters=defer,bf_interval=9",
                   {"defmempercpu=7", "Licenses=", "defer=no", "bf_window=2", "bf_busy_nodes"});
  BOOST_TEST((conf.cluster.default_memory == Memory{7, true}));
  BOOST_TEST((conf.scheduler ==
              SchedulerPolicy{.bf_interval_s = 9, .bf_window_s = 120, .bf_busy_nodes = true}));
  BOOST_TEST(conf.warnings.empty());
  SJP_REFUSES_USAGE(with_machine("", {"bf_windw=1"}), "the nearest is bf_window");
  SJP_REFUSES_USAGE(with_machine("", {"bf_window=0"}), "from 1 to 43,200");
  SJP_REFUSES_USAGE(with_machine("", {"PriorityWeightAge=much"}), "not a whole number");
}

BOOST_AUTO_TEST_CASE(a_fault_gets_its_line_and_cause) {
  SJP_REFUSES(node_of("RealMemory=64G"), "slurm.conf:2: RealMemory=\"64G\" is not a whole number");
  SJP_REFUSES(node_of("\n CPUs=4"),
              "slurm.conf:3: CPUs=\"4\" belongs on a line that begins with NodeName");
  SJP_REFUSES(node_of("CPUs=4 fast"), "\"fast\" is not Key=value");
  SJP_REFUSES(with_machine("NodeName=z"), "defines \"z\" a second time");
  SJP_REFUSES(with_machine("PartitionName=p Nodes=y"), "names \"y\", which no NodeName");
  SJP_REFUSES(with_machine("PartitionName=p MaxTime=2d"), "is not a time");
  SJP_REFUSES(with_machine("NodeName=n[1-99999999]"), "more than 262144 names");
  SJP_REFUSES(parse_slurm_conf("ClusterName=a"), "defines no node");
  BOOST_TEST(mentions(parse_slurm_conf("NodeName=a").warnings, "defines no partition"));
}

BOOST_AUTO_TEST_CASE(a_templates_placeholder_is_a_fault_only_where_it_matters) {
  const std::string harmless =
      "{% if x %}\nSlurmctldHost={{ host }}\nClusterName={{ a | b }}\n{% endif %}\n";
  BOOST_TEST(with_machine(harmless).cluster.nodes.size() == 1U);
  SJP_REFUSES(with_machine(harmless + "NodeName=a CPUs={{ n }}"),
              "slurm.conf:6: CPUs=\"{{ n }}\" is a template's");
}

BOOST_AUTO_TEST_CASE(includes_and_topology_lie_beside_the_file) {
  const test::TempDir folder;
  const std::string path = folder.write(
      "slurm.conf",
      "ClusterName=C\nTopologyPlugin=topology/tree\nINCLUDE %c.conf\nInclude /no/such/parts.conf");
  SJP_REFUSES(read_slurm_conf(path), "slurm.conf:3: cannot include c.conf: there is no such file");
  folder.write("c.conf", "NodeName=n[1-3]");
  folder.write("parts.conf", "PartitionName=p Nodes=n2");
  BOOST_TEST(mentions(read_slurm_conf(path).warnings, "there is no topology.conf"));
  folder.write("topology.conf",
               "SwitchName=top Switches=s[1-2]\nSwitchName=s1 Nodes=n3\nSwitchName=s2 Nodes=n1");
  const Cluster cluster = read_slurm_conf(path).cluster;
  BOOST_TEST(members(cluster, "p") == "n2");
  BOOST_TEST((cluster.nodes[0].leaf_switch == 1 && cluster.nodes[1].leaf_switch == -1));
  folder.write("c.conf", "Include ./slurm.conf");
  SJP_REFUSES(read_slurm_conf(path), "c.conf:1: cannot include ./slurm.conf: it includes itself");
  for (int depth = 0; depth < 20; ++depth) {
    folder.write(std::to_string(depth), "Include " + std::to_string(depth + 1));
  }
  SJP_REFUSES(read_slurm_conf(folder.path("0")), "deeper than the limit of 16");
}

BOOST_AUTO_TEST_CASE(scontrols_output_reads_as_the_file_that_it_came_from) {
  const SlurmConf shown = parse_slurm_conf(R"(Configuration data as of 2024-03-01T10:00:00
CompleteWait            = 0 sec
DefMemPerNode           = UNLIMITED
Licenses                = (null)
PriorityFlags           = 
PriorityType            = priority/multifactor
PriorityWeightFairShare = 10
SelectTypeParameters    = CR_CORE_MEMORY
SLURM_VERSION           = 24.05.1

Cgroup Support Configuration:
ConstrainCores          = yes
Slurmctld(primary) at ctl is UP
NodeName=a Arch=x86_64 CoresPerSocket=4
   CPUAlloc=0 CPUEfctv=8 CPUTot=8 CPULoad=0.00
   AvailableFeatures=(null)
   Gres=gpu:a100:2(S:0,1)
   OS=Linux 6.1.0 #1 SMP
   RealMemory=1000 AllocMem=0 Sockets=2 Boards=1
   State=MIXED+DRAIN ThreadsPerCore=1 Weight=3
   AllocTRES=
   Reason=bad Weight=7 [root@2024-03-01T09:00:00]

$ scontrol -o show node b
NodeName=b CoresPerSocket=1 CPUTot=2 OS=Linux #1 SMP RealMemory=500 Sockets=2 State=IDLE
PartitionName=p
   AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL
   AllocNodes=ALL Default=YES QoS=N/A
   DefaultTime=NONE MaxNodes=UNLIMITED MaxTime=1-00:00:00 MaxCPUsPerSocket=UNLIMITED
   Nodes=a,b
   OverTimeLimit=NONE PreemptMode=OFF OverSubscribe=NO
   State=UP TotalCPUs=10 TotalNodes=2 SelectTypeParameters=NONE
   DefMemPerCPU=100 MaxMemPerNode=UNLIMITED)");
  const SlurmConf written = parse_slurm_conf(R"(SLURM_VERSION=24.05
    SelectTypeParameters=CR_Core_Memory PriorityType=priority/multifactor PriorityWeightFairshare=10
    NodeName=a Sockets=2 CoresPerSocket=4 RealMemory=1000 Gres=gpu:a100:2 Weight=3 State=DRAIN
    NodeName=b CPUs=2 RealMemory=500
    PartitionName=p Nodes=ALL Default=YES MaxTime=1-0 DefMemPerCPU=100)");
  BOOST_TEST((shown.cluster == written.cluster && shown.priority == written.priority));
  BOOST_TEST((shown.cluster.version == SlurmVersion{24, 5}));
  BOOST_TEST(shown.warnings == written.warnings);
}

BOOST_AUTO_TEST_CASE(public_samples_give_their_totals, *test::needs_shared("data/conf")) {
  const std::string folder = test::shared_path("data/conf");
  const auto read = [&](const std::string& site) {
    return read_slurm_conf(folder + "/" + site + "/slurm.conf");
  };
  const std::vector<std::tuple<std::string, std::size_t, int>> sites = {
      {"ub-ccr-ubhpc", 974, 18736},
      {"epcc-cirrus", 407, 14880},
      {"uco-creic", 127, 4048},
      {"genomedk", 63, 1032},
      {"slac", 36, 1632},
      {"turagalab", 8, 624},
      {"predictive-analytics-lab", 4, 212},
      {"romxero-griz", 1, 8}};
  for (const auto& [site, nodes, cpus] : sites) {
    const SlurmConf conf = read(site);
    BOOST_TEST(conf.cluster.nodes.size() == nodes, site);
    BOOST_TEST(conf.cluster.capacity().cpus == cpus, site);
    BOOST_TEST(!mentions(conf.warnings, "unknown key"), site);
  }
  BOOST_TEST(mentions(read("romxero-griz").warnings, "defines no partition"));
  SJP_REFUSES(read("hfcluster"), "cannot include slurm_hf.conf");
  SJP_REFUSES(read("epcc-archer2-template"), "slurm.conf:140: NodeName=\"{{");
}

BOOST_AUTO_TEST_SUITE_END()
