add_executable(settings_docs main.cpp)
target_link_libraries(settings_docs PRIVATE sjp_conf)
set_target_properties(settings_docs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
