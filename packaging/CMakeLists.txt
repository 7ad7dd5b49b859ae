# Nothing is installed outside the prefix. What belongs in /etc goes to share/sjp, to be copied.
set(root ${PROJECT_SOURCE_DIR})

sjp_install_relocated(${root}/sjpd.service lib/systemd/system /usr/bin ${CMAKE_INSTALL_BINDIR})
install(DIRECTORY ${root}/conf/ DESTINATION ${CMAKE_INSTALL_DATADIR}/sjp
        FILES_MATCHING PATTERN *.toml)
install(FILES alerts.yml grafana.json sjp.logrotate DESTINATION ${CMAKE_INSTALL_DATADIR}/sjp)
install(DIRECTORY ansible DESTINATION ${CMAKE_INSTALL_DATADIR}/sjp)

foreach(program sjpd sjpctl sjpsim)
  install(FILES completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()

# RHEL has no scdoc, so the source RPM brings the pages ready made.
if(EXISTS ${root}/man)
  set(man_folder ${root}/man)
else()
  set(man_folder ${CMAKE_CURRENT_BINARY_DIR})
  find_program(SCDOC scdoc REQUIRED)
endif()
set(settings_page ${CMAKE_CURRENT_BINARY_DIR}/sjp.toml.5.scd)
add_custom_command(OUTPUT ${settings_page} DEPENDS settings_docs ${root}/docs/man/sjp.toml.5.scd
  COMMAND settings_docs man < ${root}/docs/man/sjp.toml.5.scd > ${settings_page} VERBATIM)
foreach(source ${settings_page} ${root}/docs/man/sjpctl.1.scd ${root}/docs/man/sjpd.8.scd
               ${root}/docs/man/sjpsim.1.scd)
  cmake_path(GET source STEM LAST_ONLY page)
  string(REGEX MATCH "[0-9]$" section ${page})
  install(FILES ${man_folder}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  if(NOT man_folder STREQUAL ${root}/man)
    add_custom_command(OUTPUT ${page} DEPENDS ${source} COMMAND ${SCDOC} < ${source} > ${page} VERBATIM)
    list(APPEND pages ${page})
  endif()
endforeach()
add_custom_target(man_pages ALL DEPENDS ${pages})

install(DIRECTORY ${root}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN man EXCLUDE)
install(FILES copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
