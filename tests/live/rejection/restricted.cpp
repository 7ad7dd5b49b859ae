#include "tests/live/rejection/restricted.hpp"

namespace sjp::live {
namespace {

constexpr const char* job_submit = R"(
local sjp = dofile("/run/rig/hook/sjp.lua")
function slurm_job_submit(job_desc, part_list, uid)
  if job_desc.name ~= "plain" then sjp.place(job_desc, uid, part_list, not job_desc.partition) end
  return slurm.SUCCESS
end
function slurm_job_modify(job_desc, job_rec, _, uid) return sjp.modify(job_desc, job_rec, uid) end
)";

}  // namespace

RestrictedCluster::RestrictedCluster(const std::string& enforce_part_limits)
    : cluster_({.machine = "restricted",
                .conf = {"EnforcePartLimits=" + enforce_part_limits, "MinJobAge=2",
                         "SchedulerParameters=bf_interval=1,sched_interval=1,batch_sched_delay=0,"
                         "default_queue_depth=1000"},
                .cloud = true,
                .dbd = true,
                .hook = true,
                .lua = job_submit,
                .settings = {"cadence.queue_poll_interval=1", "cadence.act_interval=1",
                             "recheck.interval=1", "pin.max_age=120", "policy.gpus=true",
                             "policy.gres=true", "policy.features=true", "policy.layouts=true",
                             "policy.multi_node=true"}}) {
  run(R"(set -e
    sacctmgr -i add qos high
    sacctmgr -i add qos deny MaxTRESPerJob=cpu=2 Flags=DenyOnLimit
    sacctmgr -i add qos cap MaxSubmitJobsPerUser=1
    sacctmgr -i modify user alice,carol set qos+=high
    sacctmgr -i add user bob account=a1 partition=open
    # From 25.11 slurmctld does not start if slurm.conf names a QOS that is not there yet.
    until scontrol show assoc_mgr flags=qos | grep -q QOS=high; do ((SECONDS < 60)); sleep 0.2; done
    scontrol update partition=qos allowqos=high
    for name in deny cap; do
      until scontrol update partition=$name qos=$name; do ((SECONDS < 60)); sleep 0.2; done
    done
    until scontrol show assoc_mgr flags=assoc | grep -q Partition=open; do ((SECONDS < 60)); sleep 0.2; done
    for user in alice bob carol; do rig as $user sbatch --hold -J filler -p cap --wrap true; done
    rig start sjpd)");
  await_table();
}

}  // namespace sjp::live
