# shellcheck shell=bash disable=SC2154
# A synthetic GPU institute, with caps in its QOS, in a partition's QOS and in its accounts.

institute_gpus() {
  local number
  mkdir /run/gpus
  for number in {0..7}; do mknod "/run/gpus/g$number" c 1 3; done
  printf 'NodeName=%s Name=gpu Type=%s File=/run/gpus/g[0-7]\n' 'a[1-2]' a100 'h[1-2]' h100 >"$RIG/gres.conf"
}

institute_policy() {
  local line
  while read -ra line; do sacctmgr -iQ "${line[@]}" </dev/null >/dev/null; done <<'END'
add qos long,high,scavenger,gpupart
modify qos normal set Priority=10 MaxTRESPerUser=cpu=128,gres/gpu=8 MaxJobsPerUser=20 MaxWall=1-0 Preempt=scavenger
modify qos long set Priority=5 MaxTRESPerUser=cpu=32,gres/gpu=2 MaxWall=14-0 Preempt=scavenger
modify qos high set Priority=100 UsageFactor=2 MaxTRESPerUser=cpu=64,gres/gpu=4 MaxWall=12:00:00 Preempt=scavenger
modify qos scavenger set Priority=0 UsageFactor=0.1 PreemptMode=requeue MaxTRESPerUser=cpu=96 MaxWall=1-0
modify qos gpupart set MaxTRESPerUser=gres/gpu=8
add account ml,genomics,startup
modify account root set qos=normal,long,high,scavenger DefaultQOS=normal
modify account ml set Fairshare=40 GrpTRES=gres/gpu=20
modify account genomics set Fairshare=40 GrpTRES=cpu=224
modify account startup set Fairshare=5 GrpTRESMins=cpu=12000
add user alice account=ml
add user bob account=genomics
add user carol account=startup
modify user alice set DefaultAccount=ml
modify user bob set DefaultAccount=genomics
modify user carol set DefaultAccount=startup
delete user alice,bob account=a1
delete user carol account=a2
END
  # slurm.conf may name a QOS only once it exists.
  sed -i '/^PartitionName=bigmem /s/$/ AllowQos=normal,long,high/; /^PartitionName=gpu /s/$/ QOS=gpupart/' "$SLURM_CONF"
}

# Prints the submit script on standard input, with the institute's rule where the example has room for one.
with_institute_rule() {
  local rule='  if job_desc.partition == nil then
    local cpus = job_desc.min_cpus < 100000 and job_desc.min_cpus or 1
    local mem = job_desc.min_mem_per_node
    if (job_desc.tres_per_node or ""):find("gpu") then job_desc.partition = "gpu"
    elseif mem and mem < 1e9 and mem / cpus > 8192 then job_desc.partition = "bigmem"
    else job_desc.partition = "cpu" end
  end'
  awk -v rule="$rule" '{ print } /its own rule go here/ { print rule; found = 1 } END { exit !found }'
}

institute_submit_script() {
  with_institute_rule >"$RIG/job_submit.lua" <<'END'
function slurm_job_submit(job_desc)
  -- The checks and its own rule go here.
  return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
END
  echo JobSubmitPlugins=lua >>"$SLURM_CONF"
}
