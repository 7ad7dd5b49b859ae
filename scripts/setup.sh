# shellcheck shell=bash
# What the commands of ./dev share: installing packages, and building.
set -euo pipefail

# Outside the checkout, so that several checkouts share it.
export SJP_CACHE=${SJP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sjp}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages named that are missing. None of them may hold a service.
# `a|b` is the first of the two that this release of Debian has.
need() {
  local package missing=()
  for package in "$@"; do
    # shellcheck disable=SC2086
    [[ $(dpkg-query -Wf '[${db:Status-Status}]' ${package/|/ } 2>/dev/null) == *'[installed]'* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get -qq -o DPkg::Lock::Timeout=300 update >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 satisfy \
    --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

# Installs the packages of scripts/packages/NAME.
need_list() {
  local packages
  mapfile -t packages < <(grep -v '^#' "scripts/packages/$1")
  need "${packages[@]}"
}

need_compilers() {
  need_list build
  # A Slurm that is already here is the one to build against.
  if [[ -z ${SLURM_ROOT:-} && ! -e /usr/include/slurm/slurm.h && ! -e /usr/local/include/slurm/slurm.h ]]; then
    need libslurm-dev
  fi
}

configure() {
  need_compilers
  [[ -e build/build.ninja ]] || cmake -S . -B build -G Ninja -DSJP_WERROR=ON -Wno-dev --log-level=WARNING >&2
}

build() {
  configure
  ninja -C build -j "$(nproc)" "$@" >&2
}
