// Where mutation starts, for the parsers of text.
#include "conf/settings_file.hpp"
#include "io/control/protocol.hpp"
#include "tests/fuzz/targets.hpp"

namespace sjp::fuzz {

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a seed takes several lines.
std::vector<std::string> sacct_seeds() {
  return {
      R"(JobID|JobName|User|Account|Constraints|Submit|Eligible|Start|End|Elapsed|Timelimit|State|NNodes|ReqCPUS|ReqMem|ReqTRES|AllocTRES|NodeList
1|a|b|ann|lab|x|y|2024-03-01T10:00:00|Unknown|2024-03-01T10:00:05|Unknown|1-00:00:01|1-00:00:00|RUNNING|2|8|4Gn|cpu=8,mem=8G,node=2|cpu=32,gres/gpu:a=1|n[1-2]
1.batch|batch||lab||2024-03-01T10:00:05||||00:00:01||COMPLETED|1|4||||n1
2_[1-9:2%2]|two
lines|bo|lab||1709287200||None||00:00:00|Partition_Limit|PENDING|1|1|0?|||None assigned
2_0|c|bo|lab||1709287200||1709287201||00:10|UNLIMITED|CANCELLED by 1|1|1.5K|2147486648Mn|||n1
2_0|c|bo|lab||1709287300||1709287301||00:10|30|FAILED|1|1|0n|||n1
3+1|d|bo|lab||2024-03-01 10:00:00+02:00||||00:10|2-12|FAILED|1|1|1.50G|||n1
)",
      "\xef\xbb\xbfJobs;;\r\n\"Job ID\";Submit;ElapsedRaw;TimelimitRaw;ReqTRES;JobName\r\n"
      "1;13/1/2024 1:00 PM;60;1,440;\"cpu=1,node=1\";\"a\"\"\r\nb\"\r\n"
      "4_[1-3];2-Jan-24 01:00;6;1;cpu=2;\r\n",
      R"(JobID           Account              Submit    Elapsed  Timelimit   NNodes  ReqCPUS    ReqTRES
------------ ---------- ------------------- ---------- ---------- -------- -------- ----------
1            physics_l+ 2024-03-01T10:00:00 10-00:00:+ 14-00:00:+        1        2 billing=2+
1.ba+           physics 2024-03-01T10:00:00   00:00:01                   1        2
)",
      "!JobID,Submit,Start,End,NodeList,NCPUS,ReqGRES,ReqTRES,Partition\n"
      "7,1709287200,1709287200,1709287260,n[1,3],4,gpu:2,cpu=4,mem=1G,a,b\n",
      "JobID|Submit|Start|Elapsed|Timelimit|State|ReqNodes\n5|24-03-04 10:00|24-03-04 "
      "10:00|01:00:00|2:00:00|PREEMPTED|1\n"
      "5|24-03-04 10:00|24-03-04 11:00|00:10|2:00:00|PREEMPTED|1\n5|24-03-04 12:00|24-03-04 "
      "13:00|00:10|9:00|FAILED|2\n",
      R"({"jobs": [{"job_id": 7, "array": {"job_id": 6, "task_id": {"set": true, "number": 1}}, "nodes": "n1",
"state": {"current": ["COMPLETED"]}, "time": {"submission": 1709510400, "elapsed": 6, "limit": 60},
"tres": {"allocated": [{"type": "cpu", "count": 2}, {"type": "gres", "name": "gpu", "count": 1}]}}]})",
      "JobId=3 UserId=ann(5) Name=a b JobState=COMPLETED Partition=p TimeLimit=5 "
      "StartTime=2024-03-01T10:00:00 "
      "EndTime=2024-03-01T10:01:00 NodeList=n1 NodeCnt=1 ProcCnt=2 Tres=cpu=2,mem=1G "
      "SubmitTime=2024-03-01T09:00:00\n"};
}

std::vector<std::string> capture_seeds() {
  return {
      R"(|7+0|ann|lab|p|flex-a|1709287200|1709287200|1709287201|1709287261|01:00|5:00|COMPLETED|1|1|1G|cpu=1,license/x=1|cpu=1|n1||None|SchedMain|a|b|1709287200|two|
lines sjp:qos=a>flex-a|1709287200|na|me
2048K|7+0.batch||lab|||1709287201||||01:00||COMPLETED|1|1||||n1|||||1709287201||1709287201|batch
|9_[1-3]|bo|lab|p|normal|1709287200|1709287200|Unknown|Unknown|00:00|UNLIMITED|PENDING|1|1|1G|cpu=1||None assigned||QOSGrpCpuLimit|||1709287200||1709287200|x
)"};
}

std::vector<std::string> swf_seeds() {
  return {R"(; MaxNodes: 4 (of 5)
; MaxProcs: 8
1 0 5 100 4 9.50 -1 -1 90 2048 1 3 1 -1 1 -1 -1 -1
1	7 -1 10 2 -1 -1 2 60 -1 1 -1 -1 -1 -1 -1 -1 -1 more
3 2 0 0 2 -1 -1 2 60 -1 5 1 1 -1 -1 -1 -1 -1
)"};
}

std::vector<std::string> sacctmgr_seeds() {
  return {
      "Cluster|Account|User|Par Name|Share|GrpTRES|MaxJobs|MaxWall|QOS|Def QOS\n"
      "c|root|||1||||normal|\nc|lab||root|10|cpu=64,mem=1T|||a,b|a\nc|lab|ann||parent||4|1-0|a|\n",
      "Account|User|Fairshare\nroot||1\n lab||2\n  lab|ann|1\n",
      "Name|Priority|Flags|UsageFactor|MaxTRESPU|MaxSubmitPU|MaxJobsPA\n"
      "normal|10|DenyOnLimit,NoReserve|1.000000|cpu=8|100|2\n",
      "Name|Preempt|PreemptMode|GraceTime|PreemptExemptTime|GrpTRESRunMins|GrpMem\nhigh|low|"
      "requeue|00:01:00|5:00|cpu=9,gres/gpu=2|1T\n",
      "Name|GrpTRESMins|GrpWall|MaxJobsAccruePU|MinPrioThres|LimitFactor|Flags\n"
      "a|cpu=1000,mem=9|1-00:00:00|2|5|1.5|NoDecay,OverPartQOS\n",
      "NodeName|TimeStart|TimeEnd|State\nn1|2024-03-01T10:00:00|Unknown|DRAIN\n",
      "Reservation|TimeStart|TimeEnd|TRES|NodeNames\nr|2024-03-01T10:00:00|1709510400|cpu=8|n[1-3]"
      "\n"};
}

// NOLINTEND(bugprone-suspicious-missing-comma)

std::vector<std::string> slurm_conf_seeds() {
  return {R"(ClusterName=c # a comment
SelectType=select/cons_tres
SelectTypeParameters = CR_Core_Memory,CR_LLN
SchedulerType=sched/backfill
SchedulerParameters=bf_window=60,bf_interval=5,defer,bf_continue
PriorityType=priority/multifactor PriorityWeightAge=1k PriorityMaxAge=2-12 PriorityCalcPeriod=1
PriorityWeightTRES=CPU=1,Mem=.25G,GRES/gpu=-3
PriorityFlags=NO_FAIR_TREE,NO_NORMAL_ALL
PreemptType=preempt/qos PreemptMode=SUSPEND,GANG PreemptExemptTime=5:00 PreemptParameters=reorder_count=2
PriorityUsageResetPeriod=MONTHLY EnforcePartLimits=ALL AccountingStorageEnforce=safe
PreemptType=preempt/qos PreemptMode=CANCEL DefMemPerCPU=1000 TopologyPlugin=topology/tree
NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64000
NodeName=r[1-2]n[01-03] Feature="a,b" CoreSpecCount=1 MemSpecLimit=100 \
  Gres=gpu:a100:2,mps:100 Weight=0x10
NodeName=b1 Procs=8 Boards=2 SocketsPerBoard=1 CpuSpecList=0-1 State=DRAIN
NodeSet=s Feature=a Nodes=b1
DownNodes=r1n01 Reason="no \# disk"
SwitchName=leaf Nodes=r1n[01-03]
PartitionName=DEFAULT MaxTime=30:00 DefaultTime=5 State=UP
PartitionName=p Nodes=s Default=YES Shared=FORCE:2 AllowQos=a DenyAccounts=x Priority=3 LLN=yes
PartitionName=q Nodes=ALL MaxNodes=UNLIMITED MaxMemPerNode=100 Exclusive=USER TRESBillingWeights=CPU=1,Mem=.2G GraceTime=9
)",
          R"(Configuration data as of 2024-03-01T10:00:00
DefMemPerNode           = UNLIMITED
PriorityFlags           = 
SLURM_VERSION           = 24.05.1
NodeName=n1 Arch=x86_64 CoresPerSocket=4
   CPUAlloc=0 CPUTot=8 AvailableFeatures=(null) Gres=gpu:2(S:0,1)
   OS=Linux 6.1 #1 SMP
   RealMemory=1000 Sockets=2 State=IDLE+DRAIN
   Reason=x Weight=7 [root@2024-03-01T09:00:00]

PartitionName=p
   AllowGroups=ALL QoS=N/A DefaultTime=NONE Nodes=n1
   State=UP TotalCPUs=8
)"};
}

std::vector<std::string> settings_seeds() {
  return {settings_toml({}),
          "pin = {enabled = false}\ntopology.batch_partitions = ['a']\n[cohorts]\nx = 1\n"};
}

std::vector<std::string> hostlist_seeds() {
  return {"n[1-3,07-10],login", "r[1-2]n[08-11]-ib gpu1,gpu2", "[1-3]", "a9,a10,a011"};
}

std::vector<std::string> mark_seeds() {
  return {"sjp:placed=slim1,slim2;job=8c,32G,4.0G/c;v=7", "note sjp:pin=n1;from=a%3Bb;expect=x",
          "sjp:skipped=no room"};
}

std::vector<std::string> protocol_seeds() {
  return {control::call_line({"status", {}}),
          control::call_line({"place", {"--mem=1G", "a\n\"\\\xc3\xa9"}})};
}

}  // namespace sjp::fuzz
