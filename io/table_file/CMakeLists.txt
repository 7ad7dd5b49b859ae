sjp_library(sjp_table_file PUBLIC sjp_model PRIVATE Boost::headers)
target_compile_options(sjp_table_file PRIVATE -fopenmp-simd)
