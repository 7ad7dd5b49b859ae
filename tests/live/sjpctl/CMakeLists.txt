sjp_live_test(sjpctl_test NEEDS sjpd sjpctl sjp_hook)

sjp_python_test(live_view_test live_view_test.py ${PROJECT_BINARY_DIR}/bin)
set_tests_properties(live_view_test PROPERTIES LABELS live)
