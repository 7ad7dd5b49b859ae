#include "io/slurm_conf/keys.hpp"

#include <array>

#include "model/util/format.hpp"
#include "model/util/strings.hpp"

namespace sjp::slurm_conf {
namespace {

/// Names joined by blanks, in the order of `Bearing`.
struct KeyLists {
  std::string_view modelled;
  std::string_view unmodelled;
  std::string_view without_bearing;
};

constexpr KeyLists cluster_keys = {
    .modelled =
        "AccountingStorageEnforce ClusterName DefMemPerCPU DefMemPerNode EnforcePartLimits "
        "FairShareDampeningFactor JobRequeue Licenses MaxMemPerCPU MaxMemPerNode "
        "PreemptExemptTime PreemptMode PreemptParameters PreemptType PriorityCalcPeriod "
        "PriorityDecayHalfLife PriorityFavorSmall PriorityFlags PriorityMaxAge PriorityType "
        "PriorityUsageResetPeriod PriorityWeightAge PriorityWeightFairshare PriorityWeightJobSize "
        "PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES SchedulerParameters "
        "SchedulerType SelectType SelectTypeParameters SLURM_VERSION TopologyPlugin",
    .unmodelled =
        "BurstBufferType CliFilterPlugins CompleteWait DefCpuPerGPU DefMemPerGPU "
        "FederationParameters JobDefaults JobSubmitPlugins MCSPlugin NodeFeaturesPlugins "
        "OverTimeLimit PowerPlugin PriorityParameters PrioritySiteFactorPlugin "
        "PriorityWeightAssoc SuspendTime TopologyParam",
    .without_bearing =
        "AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost "
        "AccountingStorageLoc AccountingStorageParameters AccountingStoragePass "
        "AccountingStoragePort AccountingStorageTRES AccountingStorageType AccountingStorageUser "
        "AccountingStoreFlags AccountingStoreJobComment AcctGatherEnergyType "
        "AcctGatherFilesystemType AcctGatherInfinibandType AcctGatherInterconnectType "
        "AcctGatherNodeFreq AcctGatherProfileType AllowSpecResourcesUsage AuthAltParameters "
        "AuthAltTypes AuthInfo AuthType BackupAddr BackupController BatchStartTimeout "
        "BcastExclude BcastParameters BurstBufferParameters CacheGroups CertgenParameters "
        "CertgenType CertmgrParameters CertmgrType CheckpointType ChosLoc CliFilterParameters "
        "CommunicationParameters ControlAddr ControlMachine CoreSpecPlugin CpuFreqDef "
        "CpuFreqGovernors CredType CryptoType DataParserParameters DebugFlags DefaultStorageHost "
        "DefaultStorageLoc DefaultStoragePass DefaultStoragePort DefaultStorageType "
        "DefaultStorageUser DependencyParameters DisableRootJobs EioTimeout Epilog EpilogMsgTime "
        "EpilogSlurmctld EpilogTimeout ExtSensorsFreq ExtSensorsType FastSchedule FirstJobId "
        "FrontendName GetEnvTimeout GpuFreqDef GresTypes GroupUpdateForce GroupUpdateTime "
        "HashPlugin HealthCheckInterval HealthCheckNodeState HealthCheckProgram "
        "HealthCheckTimeout HttpParserType InactiveLimit InteractiveStepOptions "
        "JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType JobCheckpointDir "
        "JobCompHost JobCompLoc JobCompParams JobCompPass JobCompPassScript JobCompPort "
        "JobCompType JobCompUser JobContainerType JobCredentialPrivateKey "
        "JobCredentialPublicCertificate JobFileAppend KeepAliveTime KillOnBadExit KillWait "
        "LaunchParameters LaunchType Layouts LicenseParameters LogTimeFormat MailDomain MailProg "
        "MaxArraySize MaxBatchRequeue MaxDBDMsgs MaxJobCount MaxJobId MaxNodeCount MaxStepCount "
        "MaxTasksPerNode MCSParameters MemLimitEnforce MessageTimeout MetricsAuthUsers "
        "MetricsParameters MetricsType MinJobAge MpiDefault MpiParams MsgAggregationParams "
        "NamespaceType PluginDir PlugStackConfig PowerAction PowerParameters PrEpParameters "
        "PrEpPlugins PrioritySiteFactorParameters PrivateData ProctrackType Prolog "
        "PrologEpilogTimeout PrologFlags PrologSlurmctld PrologTimeout PropagatePrioProcess "
        "PropagateResourceLimits PropagateResourceLimitsExcept RebootProgram ReconfigFlags "
        "RequeueExit RequeueExitHold ResumeFailProgram ResumeProgram ResumeRate ResumeTimeout "
        "ResvEpilog ResvOverRun ResvProlog ReturnToService RoutePlugin SallocDefaultCommand "
        "SbcastParameters SchedulerAuth SchedulerPort SchedulerRootFilter SchedulerTimeSlice "
        "ScronParameters SlurmctldAddr SlurmctldDebug SlurmctldHost SlurmctldHttpAuthParameters "
        "SlurmctldLogFile SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack SlurmctldPort "
        "SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmctldTimeout "
        "SlurmdDebug SlurmdHttpAuthParameters SlurmdLogFile SlurmdParameters SlurmdPidFile "
        "SlurmdPort SlurmdSpoolDir SlurmdSyslogDebug SlurmdTimeout SlurmdUser SlurmSchedLogFile "
        "SlurmSchedLogLevel SlurmUser SrunEpilog SrunPortRange SrunProlog StateSaveLocation "
        "SuspendExcNodes SuspendExcParts SuspendExcStates SuspendProgram SuspendRate "
        "SuspendTimeout SwitchParameters SwitchType TaskEpilog TaskPlugin TaskPluginParam "
        "TaskProlog TCPTimeout TLSParameters TLSType TmpFS TrackWCKey TreeWidth "
        "UnkillableStepProgram UnkillableStepTimeout UrlParserType UsePAM VSizeFactor WaitTime "
        "X11Parameters",
};

constexpr KeyLists node_keys = {
    .modelled =
        "Boards CoreSpecCount CoresPerSocket CPUs CPUSpecList Feature Features Gres MemSpecLimit "
        "NodeName Procs RealMemory Sockets SocketsPerBoard State ThreadsPerCore Weight",
    .unmodelled = "RestrictedCoresPerGPU Topology TRESWeights",
    .without_bearing =
        "BcastAddr CpuBind GresConf NodeAddr NodeHostname Parameters Port Reason TmpDisk",
};

constexpr KeyLists partition_keys = {
    .modelled =
        "AllowAccounts AllowQos Default DefaultTime DefMemPerCPU DefMemPerNode DenyAccounts "
        "DenyQos Exclusive ExclusiveUser GraceTime LLN MaxCPUsPerNode MaxMemPerCPU MaxMemPerNode "
        "MaxNodes MaxTime MinNodes Nodes OverSubscribe PartitionName PreemptMode Priority "
        "PriorityJobFactor PriorityTier QOS Shared State TRESBillingWeights",
    .unmodelled =
        "AllocNodes AllowGroups Alternate DefCpuPerGPU DefMemPerGPU ExclusiveTopo "
        "JobDefaults MaxCPUsPerSocket OverTimeLimit ReqResv RootOnly SelectTypeParameters "
        "SuspendTime Topology",
    .without_bearing =
        "CpuBind DisableRootJobs Hidden PowerDownOnIdle ResumeTimeout SuspendTimeout",
};

constexpr KeyLists scheduler_keys = {
    .modelled =
        "batch_sched_delay bf_busy_nodes bf_interval bf_job_part_count_reserve bf_max_job_assoc "
        "bf_max_job_part bf_max_job_start bf_max_job_test bf_max_job_user bf_max_job_user_part "
        "bf_min_age_reserve bf_min_prio_reserve bf_one_resv_per_job bf_resolution bf_window "
        "default_queue_depth defer pack_serial_at_end partition_job_depth preempt_reorder_count "
        "preempt_strict_order preempt_youngest_first sched_interval",
    .unmodelled =
        "assoc_limit_continue assoc_limit_stop bf_allow_magnetic_slot bf_continue "
        "bf_hetjob_immediate bf_hetjob_prio bf_ignore_newly_avail_nodes bf_licenses "
        "bf_max_job_array_resv bf_max_time bf_node_space_size bf_running_job_reserve "
        "bf_topopt_enable bf_topopt_iterations bf_window_linear bf_yield_interval "
        "bf_yield_rpc_cnt bf_yield_sleep build_queue_timeout defer_batch delay_boot "
        "enable_user_top extra_constraints max_job_bf max_rpc_cnt max_sched_time max_switch_wait "
        "reduce_completing_frag requeue_delay sched_max_job_start sched_min_interval "
        "time_min_as_soft_limit",
    .without_bearing =
        "allow_zero_lic bb_array_stage_cnt correspond_after_task_cnt disable_hetero_steps "
        "disable_hetjob_steps disable_job_shrink disable_user_top enable_hetero_steps "
        "enable_hetjob_steps ignore_constraint_validation Ignore_NUMA ignore_prefer_validation "
        "kill_invalid_depend max_array_tasks max_depend_depth max_script_size "
        "max_submit_line_size no_backup_scheduling no_env_cache nohold_on_prolog_fail "
        "permit_job_expansion requeue_on_resume_failure requeue_setup_env_fail salloc_wait_nodes "
        "sbatch_wait_nodes spec_cores_first step_retry_count step_retry_time whole_hetjob "
        "whole_pack",
};

/// Of those not modelled: they bear on how long a pass takes, or on choices that the trace has
/// made.
constexpr std::string_view slight_keys =
    "AllocNodes AllowGroups assoc_limit_continue bf_continue bf_ignore_newly_avail_nodes "
    "bf_max_time bf_yield_interval bf_yield_rpc_cnt bf_yield_sleep build_queue_timeout "
    "CliFilterPlugins CompleteWait DefCpuPerGPU DefMemPerGPU enable_user_top JobDefaults "
    "JobSubmitPlugins max_rpc_cnt max_sched_time RootOnly sched_min_interval";

std::array<std::string_view, 3> lists_of(Scope scope) {
  constexpr std::array all = {cluster_keys, node_keys, partition_keys, scheduler_keys};
  const KeyLists& lists = all.at(static_cast<std::size_t>(scope));
  return {lists.modelled, lists.unmodelled, lists.without_bearing};
}

bool lists_key(std::string_view list, std::string_view key) {
  while (!list.empty()) {
    const std::string_view name = list.substr(0, list.find(' '));
    if (equal_ignoring_case(name, key)) return true;
    list.remove_prefix(std::min(name.size() + 1, list.size()));
  }
  return false;
}

bool is_switched_off(const Value& value) {
  if (value.text.empty()) return true;
  const std::string key = lower_case(value.key);
  if (key == "suspendtime")
    return value.is("-1") || value.is("INFINITE") || value.is("NONE") || value.is("GLOBAL");
  if (key == "maxcpuspersocket") return value.is("UNLIMITED") || value.is("INFINITE");
  if (key == "allowgroups" || key == "allocnodes") return value.is("ALL");
  return value.is_neutral() || value.is("(null)");
}

}  // namespace

Bearing bearing_of(Scope scope, std::string_view key) {
  std::size_t index = 0;
  for (const std::string_view list : lists_of(scope)) {
    if (lists_key(list, key)) break;
    ++index;
  }
  return static_cast<Bearing>(index);
}

Names key_names(Scope scope) {
  const auto lists = lists_of(scope);
  return split(join({lists.begin(), lists.end()}, " "), ' ');
}

bool Warnings::is_new(const std::string& topic) {
  constexpr std::size_t max_warnings = 100;
  if (topics_.size() > max_warnings || contains(topics_, lower_case(topic))) return false;
  topics_.push_back(lower_case(topic));
  if (topics_.size() > max_warnings) lines_.emplace_back("further warnings are left out");
  return topics_.size() <= max_warnings;
}

void Warnings::add(const std::string& line) {
  if (is_new(line)) lines_.push_back(line);
}

void Warnings::unmodelled(const std::string& name, const std::string& effect) {
  if (!is_new(name)) return;
  lines_.push_back(printable(name) + " is not modelled" + (effect.empty() ? "" : ": " + effect));
}

void Warnings::check(Scope scope, const Value& value) {
  const Bearing bearing = bearing_of(scope, value.key);
  if (bearing == Bearing::unmodelled && (scope == Scope::scheduler || !is_switched_off(value))) {
    if (!lists_key(slight_keys, value.key)) return unmodelled(value.key);
    if (is_new(value.key)) slight_.push_back(printable(value.key));
  } else if (bearing == Bearing::unknown && is_new(value.key)) {
    lines_.push_back((value.origin.empty() ? "" : value.origin + ": ") + "unknown key " +
                     quoted_text(value.key) + " is ignored; the nearest is " +
                     nearest_name(value.key, key_names(scope)));
  }
}

}  // namespace sjp::slurm_conf
