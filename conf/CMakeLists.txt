sjp_library(sjp_conf PUBLIC sjp_model PRIVATE Boost::headers ZLIB::ZLIB tomlplusplus::tomlplusplus)
set_source_files_properties(settings_file.cpp PROPERTIES COMPILE_DEFINITIONS "${toml_definitions}")
