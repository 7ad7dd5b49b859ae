find_library(SYSTEMD_LIBRARY systemd REQUIRED)

# Nothing here is hot, and JSON is slow to optimise.
add_compile_options(-O1)
add_subdirectory(daemon)
add_subdirectory(commands)
add_subdirectory(http)
sjp_library(sjp_daemon EXCEPT main.cpp PUBLIC sjp_daemon_http PRIVATE ${SYSTEMD_LIBRARY})

add_executable(sjpd main.cpp)
target_link_libraries(sjpd PRIVATE sjp_daemon CLI11::CLI11)
# The loader does not search a Slurm's own prefix.
set_target_properties(sjpd PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sjpd)
