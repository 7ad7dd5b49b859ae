sjp_library(sjp_test_support PUBLIC sjp_model EXCEPT main.cpp)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS
  "SJP_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";SJP_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

add_library(sjp_test_main OBJECT main.cpp)
target_link_libraries(sjp_test_main PUBLIC sjp_test_support Boost::unit_test_framework)
