sjp_test(control_test LINK sjp_control)
