sjp_library(sjp_terminal PUBLIC sjp_model)
set_source_files_properties(program.cpp PROPERTIES COMPILE_DEFINITIONS
  "SJP_VERSION=\"${PROJECT_VERSION}\"")
