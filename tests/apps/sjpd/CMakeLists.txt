sjp_test(sjpd_test LINK sjp_daemon)
sjp_python_test(demo_test demo_test.py ${PROJECT_BINARY_DIR}/bin)
