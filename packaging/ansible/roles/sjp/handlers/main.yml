- name: Restart sjpd
  ansible.builtin.systemd:
    name: sjpd
    state: restarted
  when: sjp_started is not changed
