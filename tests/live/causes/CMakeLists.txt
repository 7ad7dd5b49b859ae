sjp_python_test(live_causes_test causes_test.py ${PROJECT_BINARY_DIR}/bin)
set_tests_properties(live_causes_test PROPERTIES LABELS live)
