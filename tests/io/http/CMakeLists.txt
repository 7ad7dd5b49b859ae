sjp_test(http_test LINK sjp_http)
