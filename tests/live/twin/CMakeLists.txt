sjp_python_test(twin_test twin_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(twin_test PROPERTIES LABELS live)
