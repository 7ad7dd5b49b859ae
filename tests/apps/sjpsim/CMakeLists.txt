sjp_python_test(sjpsim_test program_test.py $<TARGET_FILE:sjpsim>)
sjp_python_test(sjpsim_report_test report_test.py $<TARGET_FILE:sjpsim>)
sjp_python_test(sjpsim_public_data_test public_data_test.py $<TARGET_FILE:sjpsim>)
