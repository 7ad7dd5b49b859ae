# The .deb or .rpm, on the machine that runs Ansible. It must be built for the hosts' release of Slurm.
sjp_package: ""
# SlurmUser.
sjp_user: slurm
sjp_slurm_conf: /etc/slurm/slurm.conf
# For sjpd, such as "--listen 9464" for the metrics and the live view.
sjp_options: ""
