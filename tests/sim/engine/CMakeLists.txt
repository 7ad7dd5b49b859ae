sjp_test(engine_test LINK sjp_sim_lab sjp_traces)
