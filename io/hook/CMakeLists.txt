# The core's name carries the version because slurmctld never unloads a module.
set(folder ${PROJECT_BINARY_DIR}/lib/sjp)
set(SJP_HOOK_DIR ${CMAKE_INSTALL_FULL_LIBDIR}/sjp)

sjp_library(sjp_hook_parts PUBLIC sjp_table_file EXCEPT module.cpp)

add_library(sjp_hook MODULE module.cpp)
target_link_libraries(sjp_hook PRIVATE sjp_hook_parts)
target_link_options(sjp_hook PRIVATE
  LINKER:-z,nodelete,-z,now,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sjp_hook PROPERTIES
  PREFIX "" OUTPUT_NAME sjp_core_${PROJECT_VERSION} LIBRARY_OUTPUT_DIRECTORY ${folder})

foreach(script sjp.lua job_submit.lua)
  configure_file(${script} ${folder}/${script} @ONLY)
  sjp_install_relocated(${folder}/${script} ${CMAKE_INSTALL_LIBDIR}/sjp
                        ${SJP_HOOK_DIR} ${CMAKE_INSTALL_LIBDIR}/sjp)
endforeach()
install(TARGETS sjp_hook LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/sjp)
