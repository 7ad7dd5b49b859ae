sjp_library(sjp_http PUBLIC sjp_model PRIVATE sjp_socket)
target_compile_options(sjp_http PRIVATE -O1)
