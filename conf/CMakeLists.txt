sjp_library(sjp_conf PUBLIC sjp_text PRIVATE tomlplusplus::tomlplusplus)
set_source_files_properties(settings_file.cpp settings_edit.cpp PROPERTIES COMPILE_DEFINITIONS
                                                                           "${toml_definitions}")
