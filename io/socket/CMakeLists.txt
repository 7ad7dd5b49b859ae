add_library(sjp_socket INTERFACE)
sjp_expose_headers(sjp_socket INTERFACE)
target_link_libraries(sjp_socket INTERFACE sjp_model Boost::headers Threads::Threads)
