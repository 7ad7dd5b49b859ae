set(each_case_alone ON)
# One suite, linked once with each controller.
add_library(sjp_scenarios OBJECT scenarios.cpp)
sjp_expose_headers(sjp_scenarios PUBLIC)
target_link_libraries(sjp_scenarios PUBLIC sjp_world Boost::unit_test_framework)
target_compile_options(sjp_scenarios PRIVATE -O0)

sjp_test(simulated_scenarios_test LINK sjp_scenarios SOURCES simulated_stage.cpp)
sjp_live_test(live_scenarios_test LINK sjp_scenarios sjp_slurm sjp_table_file
              SOURCES live_stage.cpp NEEDS sjp_hook)
