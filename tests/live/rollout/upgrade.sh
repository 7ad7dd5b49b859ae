# shellcheck shell=bash
# The worst upgrade: the earlier sjpd has gathered jobs and is then killed, so nothing has let them go.

pinned_jobs() { squeue -h -t pending -o '%i %n' | awk 'NF > 1'; }
hook_version() { sbatch --test-only -J sjp-doctor --wrap true 2>&1 | grep -oP 'sjp-hook version=\K\S+(?=.* core=ok table=ok)'; }
export -f pinned_jobs

install_earlier() {
  if [[ $1 == *.deb ]]; then
    apt-get install -y "$1"
    hook=/usr/lib/sjp
    return
  fi
  # An installation leaves its manifest in the build.
  overlay "$1" && overlay "$SJP_BUILD"
  cmake --install "$1" --prefix /usr/local >/dev/null
  mkdir /etc/sjp
  hook=/usr/local/lib/sjp
  # The manual has this in place of the upgrade's first line.
  # shellcheck disable=SC2317
  apt-get() { cmake --install "$SJP_BUILD" --prefix /usr/local >/dev/null; }
}

# The jobs and placements that sjpctl finds in the journal, whatever its release.
journalled() { for job in "$@"; do sjpctl log "$job" --json | jq -c '.[] | select(.kind == "placement") | [.at, .job, .text]'; done; }

upgrade_from() {
  local node partition cpus job fillers=() gathered=() controller version settings journal
  install_earlier "$1"
  printf '%s\n' 'general.mode = "enforce"' 'cadence.queue_poll_interval = 1' 'cadence.act_interval = 1' \
    '[gather]' 'enabled = true' >/etc/sjp/sjp.toml
  systemctl enable --now sjpd
  # Step 4 asks doctor about Lua, which the earlier one cannot tell.
  cp "$hook/job_submit.lua" /etc/slurm/
  echo JobSubmitPlugins=lua >>/etc/slurm/slurm.conf
  systemctl restart slurmctld

  while read -r node partition cpus; do
    fillers+=("$(submit root -w "$node" -p "$partition" -c "$cpus" --mem=1G -t 60)")
  done < <(sinfo -hNo '%N %R %c' | sort -uk1,1)
  await "[[ -z \$(squeue -ht pending) ]]"
  await "sjpctl nodes --json | jq -e 'all(.[]; .free_cpus == 0)' >/dev/null"
  for _ in 1 2 3 4; do gathered+=("$(submit root -c12 --mem=12G -t 60)"); done
  await "((\$(squeue -ht pending -O admin_comment:300 | grep -c gathered=yes) == 4))"
  await "sjpctl log ${gathered[3]} --json | grep -q placement"
  settings=$(cat /etc/sjp/sjp.toml) journal=$(journalled "${fillers[@]}" "${gathered[@]}")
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

  [[ $(cat /etc/sjp/sjp.toml) == "$settings" ]] || fail "the settings have changed"
  [[ $(sjpctl status --json | jq -r .mode) == enforce ]] || fail "the settings are not in force"
  ! grep -vxFf <(journalled "${fillers[@]}" "${gathered[@]}") <<<"$journal" || fail "the journal has lost those"
  echo "The settings are kept, and so are the journal's $(wc -l <<<"$journal") placements."

  scancel "${fillers[@]}"
  for job in "${gathered[@]}"; do await "squeue -hj $job -t running,configuring | grep -q ."; done
  await "squeue -hj \$(sbatch --parsable --hold -c4 --mem=8G --wrap true) -O admin_comment:300 | grep -q sjp:p"
  echo "After the upgrade to $version no job was pinned, the gathered jobs started, and the new core placed a job."
}
