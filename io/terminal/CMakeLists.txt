sjp_library(sjp_terminal PUBLIC sjp_model PRIVATE Boost::headers)
set_source_files_properties(command.cpp PROPERTIES
  COMPILE_DEFINITIONS BOOST_PROCESS_USE_STD_FS COMPILE_OPTIONS -O0)
sjp_embed(sjp_terminal version ${SJP_VERSION_FILE})
add_dependencies(sjp_terminal sjp_version)
