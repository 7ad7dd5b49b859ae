set(folder ${PROJECT_BINARY_DIR}/lib/sjp)
set(SJP_HOOK_DIR ${CMAKE_INSTALL_FULL_LIBDIR}/sjp)

sjp_library(sjp_hook_parts PUBLIC sjp_table_file EXCEPT module.cpp)

add_library(sjp_core MODULE module.cpp)
target_link_libraries(sjp_core PRIVATE sjp_hook_parts)
target_link_options(sjp_core PRIVATE
  LINKER:-z,nodelete,-z,now,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# slurmctld never unloads a module, so other code needs another file name.
add_custom_command(OUTPUT ${folder}/sjp.lua DEPENDS sjp_core sjp_version ${SJP_VERSION_FILE}
  COMMAND ${CMAKE_COMMAND} -Dcore=$<TARGET_FILE:sjp_core> -Dfolder=${folder}
          -Dversion_file=${SJP_VERSION_FILE} -P ${CMAKE_CURRENT_SOURCE_DIR}/name_core.cmake
  COMMENT "Naming the hook's core" VERBATIM)
add_custom_target(sjp_hook ALL DEPENDS ${folder}/sjp.lua)
install(DIRECTORY ${folder} DESTINATION ${CMAKE_INSTALL_LIBDIR} USE_SOURCE_PERMISSIONS
        PATTERN job_submit.lua EXCLUDE)

configure_file(job_submit.lua ${folder}/job_submit.lua @ONLY)
sjp_install_relocated(${folder}/job_submit.lua ${CMAKE_INSTALL_LIBDIR}/sjp
                      ${SJP_HOOK_DIR} ${CMAKE_INSTALL_LIBDIR}/sjp)
