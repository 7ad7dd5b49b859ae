sjp_live_test(on_slurm_test NEEDS sjpsim)
