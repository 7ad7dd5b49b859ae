# shellcheck shell=bash disable=SC2034,SC2154
# From the options of `rig up` to the files in $RIG.

read_options() {
  machine=small cloud='' dbd='' backup='' speed=1 hook='' lua='' sjpd='' lines=() settings=()
  while [[ ${1:-} == --* ]]; do
    case $1 in
      --machine) machine=$2 && shift ;;
      --set) lines+=("$2") && shift ;;
      --cloud) cloud=1 ;;
      --dbd) dbd=1 ;;
      --backup) backup=1 ;;
      --speed) speed=$2 && shift ;;
      --hook) hook=1 ;;
      --lua) lua=$2 && shift ;;
      --sjpd) sjpd=$2 hook=1 && shift ;;
      --sjp) settings+=("$2") && shift ;;
      --) shift && break ;;
      *) die "unknown option $1" ;;
    esac
    shift
  done
  command=("$@")
  [[ $machine == */* || -e $machine ]] || machine=$here/machines/$machine.conf
  [[ -r $machine ]] || die "cannot read $machine"
}

plugin_dir() {
  local unpacked=(/run/tools/usr/lib/*/slurm-wlm)
  [[ -n ${SLURM_ROOT:-} || ! -d ${unpacked[0]} ]] || echo "PluginDir=${unpacked[0]}"
}

# What a machine's file may override.
default_policy() {
  printf '%s\n' SelectType=select/cons_tres SelectTypeParameters=CR_Core_Memory DefMemPerCPU=1000 \
    SchedulerParameters=bf_interval=2,sched_interval=2,batch_sched_delay=0 \
    PriorityType=priority/multifactor PriorityWeightAge=1000 MaxJobCount=200000 KillWait=2
  if [[ $dbd ]]; then echo AccountingStorageEnforce=associations,limits,qos; fi
  if [[ $backup ]]; then echo SlurmctldTimeout=6; fi
}

# What it may not, since it ties the cluster to this sandbox.
plumbing() {
  plugin_dir
  printf '%s\n' ClusterName=rig 'SlurmctldHost=ctl(127.0.0.1)' Slurm{,d}User="$(id -un)" \
    StateSaveLocation="$RIG/state" SlurmdSpoolDir="$RIG/spool/%n" \
    SlurmctldPidFile="$RIG/host/slurmctld.pid" SlurmdPidFile="$RIG/spool/%n.pid" \
    Slurm{ctl,}dLogFile=/dev/null SlurmdParameters=config_overrides ProctrackType=proctrack/pgid \
    TaskPlugin=task/none MailProg=/bin/true ReturnToService=2
  if [[ $backup ]]; then
    printf '%s\n' 'SlurmctldHost=bk(127.0.0.2)' CommunicationParameters=NoCtldInAddrAny
  fi
  if [[ $dbd ]]; then
    printf '%s\n' AccountingStorage{Type=accounting_storage/slurmdbd,Host=127.0.0.1}
  fi
  if [[ $cloud ]]; then
    printf '%s\n' Suspend{Program=/bin/true,Time=86400} Resume{Program=/bin/true,Timeout=30000,Rate=0} \
      SlurmdTimeout=0 PrivateData=cloud
  fi
  if [[ $hook$lua ]]; then echo JobSubmitPlugins=lua; fi
  if ((speed > 1)); then
    printf '%s\n' UnkillableStepTimeout=3600 MessageTimeout=100 BatchStartTimeout=1000
  fi
}

# Slurm complains of a key that is given twice, and of a default memory of both kinds.
last_of_each_key() {
  awk -F= '/^[[:space:]]*(#|$)/ { next }
    { key = tolower($1); sub(/^defmemper.*/, "defmem", key) }
    key ~ /^(nodename|nodeset|partitionname|downnodes|slurmctldhost)$/ { key = NR }
    { line[NR] = $0; key_of[NR] = key; last[key] = NR }
    END { for (n = 1; n <= NR; n++) if (n in line && last[key_of[n]] == n) print line[n] }'
}

# Gives each node a port of its own, or makes it a cloud node.
place_nodes() {
  local first rest node port=7000
  while read -r first rest; do
    if [[ ${first,,} != nodename=* || ${first,,} == nodename=default ]]; then
      echo "$first${rest:+ $rest}"
    elif [[ $cloud ]]; then
      echo "$first State=CLOUD $rest"
    else
      for node in $(SLURM_CONF=$RIG/plumbing.conf scontrol show hostnames "${first#*=}"); do
        echo "NodeName=$node NodeHostname=ctl NodeAddr=127.0.0.1 Port=$((++port)) $rest"
        echo "$node" >>"$RIG/nodes"
      done
    fi
  done
}

write_slurm_conf() {
  plumbing >"$RIG/plumbing.conf"
  touch "$RIG/nodes"
  # From 23.11 slurmd would otherwise want a cgroup of its own.
  (($(slurmd -V | tr -dc 0-9 | cut -c1-4) < 2311)) || echo CgroupPlugin=disabled >"$RIG/cgroup.conf"
  {
    default_policy
    cat "$machine"
    echo
    cat "$RIG/plumbing.conf"
    printf '%s\n' "${lines[@]}"
  } | last_of_each_key | place_nodes >"$SLURM_CONF"
  [[ $dbd ]] || return 0
  {
    plugin_dir
    printf '%s\n' DbdHost=ctl SlurmUser="$(id -un)" PidFile="$RIG/slurmdbd.pid" LogFile=/dev/null \
      Storage{Type=accounting_storage/mysql,Host=127.0.0.1,User=root}
  } >"$RIG/slurmdbd.conf"
  chmod 600 "$RIG/slurmdbd.conf"
}

write_sjp_toml() {
  printf '%s\n' "general.mode=\"${sjpd:-enforce}\"" "general.disable_file=\"$RIG/disable\"" \
    "general.database=\"$RIG/host/sjp.db\"" "general.log_file=\"$RIG/host/decisions.jsonl\"" \
    "general.text_log=\"$RIG/host/sjp.log\"" "${settings[@]}" | last_of_each_key >"$SJP_CONFIG"
}

install_hook() {
  if [[ $hook ]]; then
    [[ -e $SJP_BUILD/lib/sjp/sjp.lua ]] || die "no hook in $SJP_BUILD: run ./dev build"
    cp -r "$SJP_BUILD/lib/sjp" "$RIG/hook"
    sed -E "s|dofile\\(\"[^\"]*\"\\)|dofile(\"$RIG/hook/sjp.lua\")|" "$RIG/hook/job_submit.lua" \
      >"$RIG/job_submit.lua"
  fi
  if [[ $lua ]]; then cp "$lua" "$RIG/job_submit.lua"; fi
}
