# shellcheck shell=bash disable=SC2154
# Steps 6 and 7 at the institute. Slurm's own commands are the judge of each outcome.

policy() {
  sacctmgr -nP show qos
  sacctmgr -nP show assoc
  scontrol -o show partition | grep -oE '\b(PartitionName|AllowQos|DenyQos|QoS)=\S+'
  grep ^PartitionName "$SLURM_CONF"
}

# The administrator's part: what a script's comments ask for in slurm.conf.
edit_allow_qos_as_told_by() {
  local partition setting
  read -r partition setting < <(sed -n 's/^# In slurm.conf, give PartitionName=//p' "$1") || fail "$1 asks for no edit"
  sed -i "/^PartitionName=$partition /s/AllowQos=\S*/$setting/" "$SLURM_CONF"
  scontrol reconfigure
}

await_job() { await "squeue -hj $1 -o '%T %q %r' | grep -q '^$2'"; }

# The job writes its file itself, so it has really begun.
await_loan() {
  await "grep -qx started $RIG/work/slurm-$1.out 2>/dev/null"
  await_job "$1" 'RUNNING flex-normal'
  await "sjpctl loans | grep -q '^ *$1 '"
}

# In the background, since `set -e` has no effect in a command whose status is tested.
step_7_stops_with() {
  step 7 >/run/said 2>&1 &
  if wait $! || ! grep "$1" /run/said; then fail "the way back did not stop with '$1': $(cat /run/said)"; fi
}

lend_and_back() {
  local before in_bigmem on_gpus after
  before=$(policy)
  # bob fills his cap on CPUs, and alice hers on GPUs, which the partition's QOS repeats.
  await_job "$(submit bob -p cpu -N2 -n2 -c64 --mem=8G)" RUNNING
  await_job "$(submit alice -p gpu --gres=gpu:8 -c8 --mem=8G)" RUNNING
  in_bigmem=$(submit bob -p bigmem -c8 --mem=200G)
  on_gpus=$(submit alice -p gpu --gres=gpu:2 -c4 --mem=8G)
  await_job "$in_bigmem" 'PENDING normal QOSMaxCpuPerUser'
  await_job "$on_gpus" 'PENDING normal QOSMaxGRESPerUser'

  step 6
  edit_allow_qos_as_told_by loans.sh
  await_loan "$in_bigmem"
  [[ -z $(sjpctl loans setup) ]] || fail "the set-up is not complete"
  ! submit bob -q flex-normal || fail "a user can ask for a twin"
  await "sjpctl loans | grep -q not_listed"
  await_job "$on_gpus" 'PENDING normal'
  sjpctl set policy.only_accounts=
  await_loan "$on_gpus"
  sjpctl loans

  step_7_stops_with 'Edit AllowQos'
  edit_allow_qos_as_told_by remove.sh
  step_7_stops_with 'Jobs still have the QOS flex-normal'
  await_job "$in_bigmem" 'RUNNING flex-normal'
  scancel "$in_bigmem" "$on_gpus"
  await "! squeue -ho %q | grep -q flex"
  step 7
  diff <(echo "$before") <(policy) || fail "the policy is not as it was before lending"

  # slurmctld would not start if slurm.conf still named a twin.
  systemctl restart slurmctld
  after=$(submit bob -p bigmem -c8 --mem=200G)
  await_job "$after" 'PENDING normal QOSMaxCpuPerUser'
  echo "Jobs $in_bigmem and $on_gpus ran on loan, and the policy is as it was."
}
