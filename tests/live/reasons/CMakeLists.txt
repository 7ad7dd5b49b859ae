sjp_python_test(live_reasons_test reasons_test.py ${PROJECT_BINARY_DIR}/bin)
set_tests_properties(live_reasons_test PROPERTIES LABELS live)
