sjp_test(table_file_test LINK sjp_table_file)
