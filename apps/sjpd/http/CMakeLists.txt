sjp_library(sjp_daemon_http PUBLIC sjp_daemon_commands sjp_http PRIVATE sjp_web)
foreach(kind html css js)
  sjp_embed(sjp_daemon_http live_${kind} web/live.${kind})
endforeach()
