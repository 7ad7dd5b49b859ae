# Installs sjp and starts sjpd. It touches no file of Slurm's, and leaves sjp.toml as the package has it,
# in observe mode, or as the administrator has since edited it.

- name: Check that a package is named
  ansible.builtin.assert:
    that: sjp_package is search('[.](deb|rpm)$')
    fail_msg: Set sjp_package to the .deb or .rpm of sjp.
    quiet: true

- name: Copy the package
  ansible.builtin.copy:
    src: "{{ sjp_package }}"
    dest: "/var/cache/{{ sjp_package | basename }}"
    mode: "0644"

- name: Install it with apt
  ansible.builtin.apt:
    deb: "/var/cache/{{ sjp_package | basename }}"
  when: sjp_package.endswith('.deb')

- name: Install it with dnf
  ansible.builtin.dnf:
    name: "/var/cache/{{ sjp_package | basename }}"
    disable_gpg_check: true
  when: sjp_package.endswith('.rpm')

- name: Give sjpd its options
  ansible.builtin.copy:
    dest: "/etc/{{ 'default' if sjp_package.endswith('.deb') else 'sysconfig' }}/sjpd"
    content: |
      SLURM_CONF="{{ sjp_slurm_conf }}"
      SJPD_OPTIONS="{{ sjp_options }}"
    mode: "0644"
  notify: Restart sjpd

- name: Make a folder for the unit's user
  ansible.builtin.file:
    path: /etc/systemd/system/sjpd.service.d
    state: directory
    mode: "0755"

- name: Run sjpd as SlurmUser
  ansible.builtin.copy:
    dest: /etc/systemd/system/sjpd.service.d/user.conf
    content: |
      [Service]
      User={{ sjp_user }}
    mode: "0644"
  notify: Restart sjpd

- name: Start sjpd, now and at boot
  ansible.builtin.systemd:
    name: sjpd
    state: started
    enabled: true
    daemon_reload: true
  register: sjp_started
