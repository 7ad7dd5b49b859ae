find_package(CLI11 REQUIRED)
find_library(SYSTEMD_LIBRARY systemd REQUIRED)

sjp_library(sjp_daemon EXCEPT main.cpp
  PUBLIC sjp_actors sjp_conf sjp_control sjp_http sjp_journal sjp_slurm sjp_terminal
  PRIVATE sjp_hook_parts sjp_sim sjp_table_file sjp_web ${SYSTEMD_LIBRARY})
foreach(kind html css js)
  sjp_embed(sjp_daemon live_${kind} http/web/live.${kind})
endforeach()
# Nothing here is hot, and JSON is slow to optimise.
target_compile_options(sjp_daemon PRIVATE -O1)

add_executable(sjpd main.cpp)
target_link_libraries(sjpd PRIVATE sjp_daemon CLI11::CLI11)
target_compile_options(sjpd PRIVATE -O0)
install(TARGETS sjpd)
