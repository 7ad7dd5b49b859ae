sjp_live_test(differential_test LINK sjp_sim sjp_slurm sjp_traces)
