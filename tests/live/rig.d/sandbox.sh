# shellcheck shell=bash disable=SC2154
# The namespaces around a cluster. Its files lie in a private /run and its processes under a
# private init, so the kernel removes all of it however the rig ends.

enter_sandbox() {
  local as_owner=() status=0
  ((EUID == 0)) || as_owner=(--user --map-current-user --keep-caps)
  (cd "$here/../.." && bash -c 'source scripts/setup.sh; source scripts/slurm.sh; need_slurm')
  # `unshare` ignores SIGTERM, so this shell stays to take it, and its death takes the rest along.
  setpriv --pdeathsig KILL unshare "${as_owner[@]}" --net --mount --uts --ipc --pid --fork \
    --kill-child --mount-proc "$self" first-process "$@" || status=$?
  exit "$status"
}

# overlay FILE: replaces it, in the sandbox alone, with standard input.
overlay() {
  cat >"/run/etc/${1##*/}"
  mount --bind "/run/etc/${1##*/}" "$1"
}

add_users() {
  {
    grep -vE '^(alice|bob|carol):' /etc/passwd
    printf '%s::/run/rig/work:/bin/sh\n' alice:x:61001:61001 bob:x:61002:61002 carol:x:61003:61003
  } | overlay /etc/passwd
  {
    grep -vE '^(alice|bob|carol|lab):' /etc/group
    printf '%s\n' alice:x:61001: bob:x:61002: carol:x:61003: lab:x:61000:alice,bob
  } | overlay /etc/group
}

furnish_sandbox() {
  (($$ == 1)) || die "not the first process of a sandbox"
  local tools=/run/tools libraries status=0
  umask 022
  # What a real cluster's shell or job has set must not point any command at that cluster.
  unset "${!SLURM_CONF@}" "${!SLURM_JOB@}" "${!SLURM_CLUSTER@}" "${!SBATCH_@}" "${!SQUEUE_@}" \
    "${!SINFO_@}" "${!SACCT_@}" SLURM_TIME_FORMAT NOTIFY_SOCKET
  mount -t tmpfs -o mode=755 rig /run
  mount -t tmpfs rig /dev/shm
  mkdir /run/{rig,etc,munge,sjp} $tools
  touch /run/rig-sandbox
  # The cache may lie in a home folder that the other users cannot enter.
  mount --bind "${SJP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sjp}/slurm" $tools

  libraries=$tools/usr/lib/$(uname -m)-linux-gnu
  export RIG=/run/rig SLURM_CONF=/run/rig/slurm.conf SJP_CONFIG=/run/rig/sjp.toml TZ=UTC
  export SJP_BUILD=${SJP_BUILD:-$(realpath "$here/../..")/build}
  export PATH=$here:$SJP_BUILD/bin:${SLURM_ROOT:+$SLURM_ROOT/bin:$SLURM_ROOT/sbin:}$tools/usr/bin:$tools/usr/sbin:$PATH:/usr/sbin:/sbin
  export LD_LIBRARY_PATH=$libraries:$libraries/slurm-wlm${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

  hostname ctl
  ip link set lo up
  # Name lookups fail while 127.0.0.1 is the only address.
  ip address add 127.0.0.2/8 dev lo
  printf '%s\n' '127.0.0.1 localhost ctl' '127.0.0.2 bk' | overlay /etc/hosts
  ((EUID != 0)) || add_users

  # This shell stays as init, to reap the daemons.
  "$@" || status=$?
  exit "$status"
}

as_user() {
  ((EUID == 0)) || die "only root can act as $1"
  cd "$RIG/work" || exit
  USER=$1 LOGNAME=$1 HOME=$RIG/work on_cluster_clock setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"
}

# The backup's host has its own name, $RIG/host and /run/sjp.
on_backup() {
  # shellcheck disable=SC2016
  on_cluster_clock unshare --uts --mount sh -ec 'hostname bk
    mount --bind "$RIG/backup" "$RIG/host"
    mount --bind "$RIG/backup/sjp" /run/sjp
    exec "$@"' sh "$@"
}
