file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sjpctl ${sources})
sjp_compile_by_folder(sjpctl)
sjp_expose_headers(sjpctl PRIVATE)
target_link_libraries(sjpctl PRIVATE sjp_answer sjp_conf sjp_control sjp_journal sjp_terminal sjp_traces
                                     CLI11::CLI11)
# Nothing here is hot, and CLI11 and JSON are slow to optimise.
target_compile_options(sjpctl PRIVATE -O0)
install(TARGETS sjpctl)
