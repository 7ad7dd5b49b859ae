find_package(ZLIB REQUIRED)
find_package(tomlplusplus REQUIRED)

sjp_library(sjp_conf PUBLIC sjp_model PRIVATE Boost::headers ZLIB::ZLIB tomlplusplus::tomlplusplus)
# Debian builds toml++ as a library, which its CMake package does not say.
set_source_files_properties(settings_file.cpp PROPERTIES COMPILE_DEFINITIONS
  "TOML_HEADER_ONLY=0;TOML_SHARED_LIB=1")
