find_package(ZLIB REQUIRED)

sjp_test(conf_test LINK sjp_conf ZLIB::ZLIB)
