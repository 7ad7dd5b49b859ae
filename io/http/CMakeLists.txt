sjp_library(sjp_http PUBLIC sjp_model PRIVATE Boost::headers Threads::Threads)
target_compile_options(sjp_http PRIVATE -O1)
