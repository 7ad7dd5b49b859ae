sjp_library(sjp_text PUBLIC sjp_model PRIVATE Boost::headers ZLIB::ZLIB)
