add_executable(snapshot_bench EXCLUDE_FROM_ALL snapshot_bench.cpp)
target_link_libraries(snapshot_bench PRIVATE sjp_live sjp_slurm sjp_table_file libslurm)
add_dependencies(snapshot_bench sjp_hook sjpd sjpctl)
set_target_properties(snapshot_bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
