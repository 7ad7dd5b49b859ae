# Nothing is installed outside the prefix. What belongs in /etc goes to share/sjp, to be copied.
set(root ${PROJECT_SOURCE_DIR})

sjp_install_relocated(${root}/sjpd.service lib/systemd/system /usr/bin ${CMAKE_INSTALL_BINDIR})
install(DIRECTORY ${root}/conf/ DESTINATION ${CMAKE_INSTALL_DATADIR}/sjp
        FILES_MATCHING PATTERN *.toml PATTERN slurm EXCLUDE)
install(FILES alerts.yml sjp.logrotate DESTINATION ${CMAKE_INSTALL_DATADIR}/sjp)

foreach(program sjpd sjpctl sjpsim)
  install(FILES completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()

foreach(section 1 5 8)
  install(DIRECTORY ${root}/docs/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section}
          FILES_MATCHING PATTERN *.${section})
endforeach()
install(DIRECTORY ${root}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN man EXCLUDE)
install(FILES copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
