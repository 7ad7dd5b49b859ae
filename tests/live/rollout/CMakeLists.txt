add_test(NAME rollout_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rollout package)
set_tests_properties(rollout_test PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 LABELS "live;packaging"
                     ENVIRONMENT SJP_BUILD=${PROJECT_BINARY_DIR})

add_test(NAME without_lua_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/without_lua)
set_tests_properties(without_lua_test PROPERTIES TIMEOUT 600 LABELS live ENVIRONMENT SJP_BUILD=${PROJECT_BINARY_DIR})
