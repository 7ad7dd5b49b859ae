sjp_library(sjp_terminal PUBLIC sjp_model PRIVATE Boost::headers)
set_source_files_properties(command.cpp PROPERTIES
  COMPILE_DEFINITIONS BOOST_PROCESS_USE_STD_FS COMPILE_OPTIONS -O0)
set_source_files_properties(program.cpp PROPERTIES COMPILE_DEFINITIONS
  "SJP_VERSION=\"${PROJECT_VERSION}\"")
