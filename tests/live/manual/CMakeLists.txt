sjp_python_test(manual_test manual_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(manual_test PROPERTIES LABELS "live;packaging")
