# shellcheck shell=bash
# Gets the live tests a Slurm, munge and MariaDB. Installing their packages would start services
# and could replace a Slurm in use, so they are only unpacked, into $SJP_CACHE/slurm.

unpacked_slurm=$SJP_CACHE/slurm

# Names the packages that installing these would add.
packages_lacking() {
  apt-get --simulate --no-install-recommends install "$@" | awk '$1 == "Inst" && $3 !~ /^\[/ { print $2 }'
}

unpack_slurm() {
  local wanted=(munge mariadb-server-core mariadb-client-core) packages work deb program
  if ! PATH=${SLURM_ROOT:+$SLURM_ROOT/sbin:}$PATH:/usr/sbin command -v slurmctld >/dev/null; then
    wanted+=(slurmctld slurmd slurmdbd slurm-client slurm-wlm-mysql-plugin)
  fi
  as_root apt-get -qq -o DPkg::Lock::Timeout=300 update >&2
  mapfile -t packages < <(packages_lacking "${wanted[@]}")
  work=$(mktemp -d "$unpacked_slurm.XXXXXX")
  mkdir -m 755 "$work/root"
  if ((${#packages[@]})); then
    echo "Unpacking into $unpacked_slurm: ${packages[*]}" >&2
    (cd "$work" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "${packages[@]}")
    for deb in "$work"/*.deb; do dpkg -x "$deb" "$work/root"; done
  fi
  # The packages' scripts would make these links.
  for program in "$work"/root/usr/sbin/*-wlm; do
    [[ ! -e $program ]] || ln -sf "${program##*/}" "${program%-wlm}"
  done
  mv "$work/root" "$unpacked_slurm"
  rm -r "$work"
}

need_slurm() {
  [[ ! -d $unpacked_slurm ]] || return 0
  mkdir -p "$SJP_CACHE"
  (
    flock 9
    [[ -d $unpacked_slurm ]] || unpack_slurm
  ) 9>"$unpacked_slurm.lock"
}
