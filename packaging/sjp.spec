# Build it where the site's own slurm-devel is installed, and again for each release of Slurm:
#
#   rpmbuild --rebuild sjp-@VERSION@-1.src.rpm
#
# It needs no network. Add --define 'slurm_root /opt/slurm' for a Slurm under its own prefix.

%global debug_package %{nil}
%if 0%{?rhel} == 8 || 0%{?rhel} == 9
%global toolset gcc-toolset-13
%endif

# With Slurm's version in the release, dnf and Ansible take a build for a newer Slurm as an upgrade.
%if %{undefined slurm_version}
%global slurm_header %{?slurm_root}%{!?slurm_root:/usr}/include/slurm/slurm_version.h
%global slurm_version %(n=$(grep -soP 'define SLURM_VERSION_NUMBER +\\K0x\\w+' '%{slurm_header}') && printf %%d.%%02d.%%d $((n >> 16)) $((n >> 8 & 255)) $((n & 255)))
%endif
%if "%{slurm_version}" != ""
%global for_slurm .slurm%{slurm_version}
%endif

# No package gives the library of a Slurm under its own prefix. sjpd has the path to it.
%if %{defined slurm_root}
%global __requires_exclude ^libslurm[.]so
%endif

Name:           sjp
Version:        @VERSION@
Release:        1%{?for_slurm}%{?dist}
Summary:        Job packer and policy lab for Slurm
License:        GPL-2.0-or-later AND BSD-2-Clause AND BSD-3-Clause AND BSL-1.0 AND LGPL-2.1-or-later AND MIT
Source0:        sjp-%{version}.tar.gz
BuildRequires:  cmake >= 3.22, make, systemd-devel, zlib-devel
BuildRequires:  %{?toolset:%{toolset}-}gcc-c++
%if %{undefined slurm_root}
BuildRequires:  slurm-devel
%endif

%description
sjp tells why a Slurm cluster's jobs wait and what would help, from the site's
own jobs. Its daemon chooses partitions and nodes, and lends idle room to users
at their caps. It starts no service by itself, and begins in observe mode.

%prep
%setup -q

%build
%{?toolset:. /opt/rh/%{toolset}/enable}
cmake -S . -B build -DSJP_BUNDLE="$PWD/bundle" -DSJP_TESTS=OFF %{?slurm_root:-DSLURM_ROOT=%{slurm_root}} \
  -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=lib %{?cmake_options}
cmake --build build %{?_smp_mflags}

%install
# Or rpmbuild refuses a path to libraries that lies outside /usr.
%{?slurm_root:export QA_RPATHS=0x0002}
DESTDIR=%{buildroot} cmake --install build --strip
install -Dm644 conf/sjp.toml %{buildroot}/etc/sjp/sjp.toml
install -Dm644 packaging/sjp.logrotate %{buildroot}/etc/logrotate.d/sjp

%post
systemctl daemon-reload >/dev/null 2>&1 || :

# A clean stop gives every pending job back what sjp changed.
%preun
[ "$1" != 0 ] || systemctl disable --now sjpd >/dev/null 2>&1 || :

%postun
systemctl daemon-reload >/dev/null 2>&1 || :
[ "$1" = 0 ] || systemctl try-restart sjpd >/dev/null 2>&1 || :

%files
%license LICENSE bundle/licenses
%dir /etc/sjp
%config(noreplace) /etc/sjp/sjp.toml
%config(noreplace) /etc/logrotate.d/sjp
%{_bindir}/sjp*
%{_prefix}/lib/sjp
%{_prefix}/lib/systemd/system/sjpd.service
%{_datadir}/sjp
%{_datadir}/bash-completion/completions/sjp*
%{_datadir}/doc/sjp
%{_mandir}/man*/sjp*
