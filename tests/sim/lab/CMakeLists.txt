sjp_test(lab_test LINK sjp_sim_lab)
