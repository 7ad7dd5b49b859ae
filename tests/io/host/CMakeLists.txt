sjp_test(host_test LINK sjp_host)
