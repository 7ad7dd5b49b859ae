sjp_test(engine_test LINK sjp_sim sjp_traces)
