# shellcheck shell=bash
# The worst upgrade: the earlier sjpd has gathered jobs and is then killed, so nothing has let them go.

pinned_jobs() { squeue -h -t pending -o '%i %n' | awk 'NF > 1'; }
hook_version() { sbatch --test-only -J sjp-doctor --wrap true 2>&1 | grep -oP 'sjp-hook version=\K\S+(?=.* core=ok table=ok)'; }
export -f pinned_jobs

upgrade_from() {
  local node partition cpus job fillers=() gathered=() controller version
  apt-get install -y "$1"
  # shellcheck disable=SC2034 # The manual's commands use it.
  hook=/usr/lib/sjp
  printf '%s\n' 'general.mode = "enforce"' 'cadence.queue_poll_interval = 1' 'cadence.act_interval = 1' \
    '[gather]' 'enabled = true' >/etc/sjp/sjp.toml
  systemctl enable --now sjpd
  step 4

  while read -r node partition cpus; do
    fillers+=("$(submit -w "$node" -p "$partition" -c "$cpus" --mem=1G -t 60)")
  done < <(sinfo -hNo '%N %R %c' | sort -uk1,1)
  await "[[ -z \$(squeue -ht pending) ]]"
  await "sjpctl nodes --json | jq -e 'all(.[]; .free_cpus == 0)' >/dev/null"
  for _ in 1 2 3 4; do gathered+=("$(submit -c12 --mem=12G -t 60)"); done
  await "((\$(squeue -ht pending -O admin_comment:300 | grep -c gathered=yes) == 4))"
  rig kill sjpd
  (($(pinned_jobs | wc -l) == 4)) || fail "the gathered jobs are not pinned"
  printf 'Before: hook %s, and these jobs pinned:\n%s\n' "$(hook_version)" "$(pinned_jobs)"

  controller=$(rig pid slurmctld)
  step Upgrade
  await "[[ -z \$(pinned_jobs) ]]"
  squeue -t pending -O jobid:6,partition:10,reqnodes:10,reason:12,admin_comment:200
  version=$(sjpctl --version | cut -d' ' -f2)
  [[ $(hook_version) == "$version" ]] || fail "the hook is not version $version"
  grep -F "/sjp_core_$version.so" "/proc/$controller/maps" || fail "the same slurmctld has not loaded the new core"

  scancel "${fillers[@]}"
  for job in "${gathered[@]}"; do await "squeue -hj $job -t running,configuring | grep -q ."; done
  await "squeue -hj \$(sbatch --parsable --hold -c4 --mem=8G --wrap true) -O admin_comment:300 | grep -q sjp:p"
  echo "After the upgrade to $version no job was pinned, the gathered jobs started, and the new core placed a job."
}
