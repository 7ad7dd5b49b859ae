find_package(ZLIB REQUIRED)
find_package(tomlplusplus REQUIRED)

sjp_library(sjp_conf PUBLIC sjp_model PRIVATE ZLIB::ZLIB tomlplusplus::tomlplusplus)
