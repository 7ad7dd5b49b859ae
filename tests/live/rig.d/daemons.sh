# shellcheck shell=bash disable=SC2154
# Starting and ending the daemons of a cluster.

# Generous, since tests run side by side.
patience_s=120
# Servers that share /tmp delete each other's temporary tables.
database=(--no-defaults --datadir=/run/rig/db --tmpdir=/run/rig/spool --innodb-log-file-size=8M
  --innodb-buffer-pool-size=32M)

on_cluster_clock() {
  # shellcheck source=/dev/null
  source "$RIG/env"
  exec "$@"
}

pid_of() { cat "$RIG/pids/$1"; }
ended() { ! kill -0 "$1" 2>/dev/null; }
listening() { [[ $(ss -Hltn "sport = :$1 and ( src ${2:-127.0.0.1} or src 0.0.0.0 )") ]]; }
nodes_idle() { [[ $(sinfo -ahN -o %T) != *[*]* && $(sinfo -ahN -o %T) != *unknown* ]]; }

# launch NAME COMMAND...
launch() {
  (cd "$RIG" && on_cluster_clock setsid "${@:2}") >>"$RIG/log/$1.log" 2>&1 </dev/null &
  echo $! >"$RIG/pids/$1"
}

ready_or_ended() { "${@:2}" || ended "$(pid_of "$1")"; }

# ready NAME COMMAND...: waits until the command succeeds.
ready() {
  await "$patience_s" ready_or_ended "$@" && ! ended "$(pid_of "$1")" && return
  tail -n 20 "$RIG/log/$1.log" >&2
  die "$1 did not start"
}

start() {
  case $1 in
    munged)
      launch "$1" munged --foreground --force --key-file="$RIG/munge.key" --seed-file="$RIG/munge.seed"
      ready "$1" munge --no-input
      ;;
    mariadb)
      # Off the cluster's clock, on which its time-outs would be too short.
      launch "$1" env -u LD_PRELOAD mariadbd "${database[@]}" --user="$(id -un)" --skip-grant-tables \
        --socket="$RIG/db.sock" --bind-address=127.0.0.1
      ready "$1" listening 3306
      ;;
    slurmdbd) launch "$1" slurmdbd -D && ready "$1" listening 6819 ;;
    slurmctld) launch "$1" slurmctld -D -i && ready "$1" listening 6817 ;;
    slurmctld.backup) launch "$1" "$self" on-backup slurmctld -D && ready "$1" listening 6817 127.0.0.2 ;;
    slurmd.*)
      mkdir -p "$RIG/spool/${1#*.}"
      launch "$1" slurmd -D -N "${1#*.}" -d "$(command -v slurmstepd)"
      ;;
    sjpd)
      # shellcheck disable=SC2016
      launch "$1" sh -c 'LD_PRELOAD="${LD_PRELOAD:-} ${SJPD_PRELOAD:-}" exec sjpd'
      ready "$1" test -S /run/sjp/sjpd.sock
      ;;
    sjpd.backup) launch "$1" "$self" on-backup sjpd && ready "$1" test -S "$RIG/backup/sjp/sjpd.sock" ;;
    *) die "no daemon is called $1" ;;
  esac
}

# stop NAME [SIGNAL]
stop() {
  local pid
  pid=$(pid_of "$1")
  kill -s "${2:-TERM}" "$pid" 2>/dev/null || true
  await "$patience_s" ended "$pid" || die "$1 did not end"
}

# The process of `faketime` holds the origin that every user of the clock shares.
start_clock() {
  touch "$RIG/env"
  ((speed > 1)) || return 0
  # shellcheck disable=SC2016
  launch clock faketime -m -f "+0 x$speed" bash -c \
    'declare -p LD_PRELOAD "${!FAKETIME@}" | sed "s/^declare -x/export/" >env.new; exec sleep infinity'
  ready clock test -s "$RIG/env.new"
  chmod 666 /dev/shm/*faketime*
  mv "$RIG/env.new" "$RIG/env"
}

start_accounting() {
  local server
  server=$(command -v mariadbd)
  mariadb-install-db "${database[@]}" --basedir="${server%/sbin/*}" --skip-test-db \
    --auth-root-authentication-method=normal >"$RIG/log/mariadb.log" 2>&1 || die "$(logs)"
  start mariadb
  # slurmdbd would make it, but the client library of MariaDB 11.8 breaks after a failed connection.
  mariadb --no-defaults --socket="$RIG/db.sock" -e 'CREATE DATABASE slurm_acct_db'
  start slurmdbd
  sacctmgr -iQ add cluster rig
  sacctmgr -iQ add account a1,a2
  if ((EUID == 0)); then
    sacctmgr -iQ add user root,alice,bob account=a1
    sacctmgr -iQ add user carol account=a2
  else
    sacctmgr -iQ add user "$(id -un)" account=a1
  fi
} >/dev/null

up() {
  local node
  read_options "$@"
  [[ ! -e $SLURM_CONF ]] || die "a cluster is up already"
  mkdir -p "$RIG"/{log,pids,state,spool,host,backup/sjp}
  mkdir -m 1777 "$RIG/work"
  (umask 077 && head -c 128 /dev/urandom >"$RIG/munge.key")
  write_slurm_conf
  write_sjp_toml
  install_hook

  start_clock
  start munged
  if [[ $dbd ]]; then start_accounting; fi
  start slurmctld
  while read -r node; do start "slurmd.$node"; done <"$RIG/nodes"
  if [[ $backup ]]; then start slurmctld.backup; fi
  if [[ ! $cloud ]]; then ready slurmctld nodes_idle; fi
  if [[ $sjpd ]]; then
    start sjpd
    ready sjpd test -s /run/sjp/table
    if [[ $backup ]]; then start sjpd.backup; fi
  fi
}

# Steps and their jobs outlive slurmd. /proc shows this sandbox's processes alone.
job_processes() {
  { grep -lszE '^(SLURM_JOB_ID=|slurmstepd)' /proc/[0-9]*/{environ,comm} || true; } | cut -d/ -f3
}

down() {
  local pid pids
  mapfile -t pids < <(cat "$RIG"/pids/* 2>/dev/null; job_processes)
  for pid in "${pids[@]}"; do kill -KILL -- "-$pid" "$pid" 2>/dev/null || true; done
  for pid in "${pids[@]}"; do await "$patience_s" ended "$pid" || die "process $pid did not end"; done
  find "$RIG" /run/sjp /run/munge /dev/shm -mindepth 1 -delete
}

logs() { tail -n 25 "$RIG"/log/{slurmctld,sjpd,slurmdbd,mariadb}*.log 2>/dev/null || true; }
