# ansible-playbook --become -i HOSTS sjp.yml -e sjp_package=FILE
- name: Install sjp on the controllers, in observe mode
  hosts: all
  roles: [sjp]
