add_executable(replay_plan plan.cpp workloads.cpp)
sjp_expose_headers(replay_plan PRIVATE)
target_link_libraries(replay_plan PRIVATE sjp_sim_lab sjp_traces sjp_terminal)
target_compile_options(replay_plan PRIVATE -O0)
set_target_properties(replay_plan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

sjp_python_test(replay_test replay_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(replay_test PROPERTIES LABELS live)

add_library(faketime_waits MODULE faketime_waits.cpp)
set_target_properties(faketime_waits PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_dependencies(replay_plan faketime_waits)
