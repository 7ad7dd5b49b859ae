find_package(PkgConfig REQUIRED)
pkg_check_modules(lua51 REQUIRED IMPORTED_TARGET lua5.1)

add_executable(place_bench EXCLUDE_FROM_ALL place_bench.cpp)
target_link_libraries(place_bench PRIVATE sjp_test_support sjp_table_file PkgConfig::lua51)
add_executable(submit_bench EXCLUDE_FROM_ALL submit_bench.cpp)
target_link_libraries(submit_bench PRIVATE sjp_live sjp_slurm libslurm)
add_dependencies(place_bench sjp_hook)
add_dependencies(submit_bench sjp_hook sjpd)
set_target_properties(place_bench submit_bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
