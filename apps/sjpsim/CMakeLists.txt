find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sjpsim ${sources})
sjp_expose_headers(sjpsim PRIVATE)
target_link_libraries(sjpsim PRIVATE sjp_sim sjp_conf sjp_traces sjp_journal sjp_report
                      sjp_terminal CLI11::CLI11 nlohmann_json::nlohmann_json)
# These run once, and their libraries are dear to optimise.
file(GLOB commands *_command.cpp)
set_source_files_properties(${commands} flags.cpp result_store.cpp PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS sjpsim)
