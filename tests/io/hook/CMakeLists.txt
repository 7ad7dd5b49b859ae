sjp_test(hook_test LINK sjp_table_file)
add_dependencies(hook_test sjp_hook)
if(SJP_SANITIZE MATCHES address)
  # The interpreter is not built with the sanitizer, whose library must come first.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set_tests_properties(hook_test PROPERTIES ENVIRONMENT
    "LD_PRELOAD=${asan}:${runtime};ASAN_OPTIONS=detect_leaks=0")
endif()

get_target_property(slurm_headers libslurm INTERFACE_INCLUDE_DIRECTORIES)
sjp_python_test(hook_fields_test fields_test.py ${slurm_headers}/slurm/slurm.h)
