sjp_python_test(trial_test trial_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(trial_test PROPERTIES LABELS live)
