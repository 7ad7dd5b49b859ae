sjp_python_test(packaging_test packaging_test.py ${PROJECT_BINARY_DIR}/bin)
set_tests_properties(packaging_test PROPERTIES LABELS packaging)
