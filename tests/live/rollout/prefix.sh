# shellcheck shell=bash disable=SC2154
# A Slurm as `./configure --prefix` leaves it: the loader does not find its library, and no package has it.

slurm_root=/run/opt/slurm

move_slurm_to_own_prefix() {
  mkdir -p $slurm_root/{include,lib}
  mv /usr/include/slurm $slurm_root/include
  mv /usr/lib/*/libslurm.so* $slurm_root/lib
  ldconfig
}

# The spec packs the programs that are built already, which saves compiling the bundle.
check_rpm() {
  local rpm setting
  # A change of prefix resets the other.
  for setting in PREFIX=/usr LIBDIR=lib; do cmake -B build -DCMAKE_INSTALL_$setting >/dev/null; done
  mkdir -p bundle/licenses
  sed 's/@VERSION@/1.2.3/' packaging/sjp.spec >sjp.spec
  rpmbuild --quiet -bb --nodeps --noprep --build-in-place --define "_topdir /run/rpm" --define "slurm_root $slurm_root" \
    --define '__spec_build_pre exit 0' --define '__arch_install_post /usr/lib/rpm/check-rpaths' sjp.spec
  rpm=$(echo /run/rpm/RPMS/*/sjp-1.2.3-*.rpm)
  [[ $rpm == *-1.slurm"$1".* ]] || fail "$rpm is not named for Slurm $1"
  rpm -qp --requires "$rpm" >/run/rpm/requires
  grep -q '^libsystemd' /run/rpm/requires || fail "the RPM requires no libraries"
  ! grep libslurm /run/rpm/requires || fail "the RPM requires a library that no package gives"
  echo "${rpm##*/} does not require libslurm."
}

# Leaves the Debian package in the present folder.
package_for_own_prefix() {
  local release deb
  release=$(sinfo --version | cut -d' ' -f2)
  move_slurm_to_own_prefix
  git clone -q "$url" sjp
  deb=sjp/$(SLURM_ROOT=$slurm_root sjp/dev package deb | tail -n 1)
  [[ $(dpkg-deb -f "$deb" Version) == *+slurm"$release" ]] || fail "$deb is not named for Slurm $release"
  [[ $(dpkg-deb -f "$deb" Depends) != *libslurm* ]] || fail "the package depends on the system's libslurm"
  cp "$deb" .
  (cd sjp && check_rpm "$release")

  # The header of a newer Slurm bears the date of its making, which is before our build.
  sed -i 's/\(define SLURM_VERSION_NUMBER 0x....\).*/\163/' $slurm_root/include/slurm/slurm_version.h
  touch -d '1 year ago' $slurm_root/include/slurm/slurm_version.h
  deb=sjp/$(sjp/dev package deb | tail -n 1)
  [[ $(dpkg-deb -f "$deb" Version) == *+slurm"${release%.*}".99 ]] || fail "a build for a newer Slurm is still $deb"
}
