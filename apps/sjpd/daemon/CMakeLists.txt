sjp_library(sjp_daemon_core
  PUBLIC sjp_actors sjp_conf sjp_control sjp_journal sjp_slurm sjp_terminal
  PRIVATE sjp_sim_lab sjp_table_file)
