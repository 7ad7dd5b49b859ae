file(GLOB sources CONFIGURE_DEPENDS *.cpp help_desk/*.cpp)
add_executable(sjpsim ${sources})
sjp_compile_by_folder(sjpsim)
sjp_expose_headers(sjpsim PRIVATE)
target_link_libraries(sjpsim PRIVATE sjp_sim_lab sjp_conf sjp_control sjp_traces sjp_journal sjp_report sjp_answer
                      sjp_terminal CLI11::CLI11 nlohmann_json::nlohmann_json)
# All this runs once, and CLI11 and JSON are slow to optimise. It is not -O0, since the linker gives
# the whole program this code's copies of the standard library's templates.
target_compile_options(sjpsim PRIVATE -O1)
install(TARGETS sjpsim)
