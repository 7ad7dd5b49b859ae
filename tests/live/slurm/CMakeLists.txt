set(each_case_alone ON)
sjp_live_test(live_slurm_test LINK sjp_slurm NEEDS sjp_hook)
