sjp_library(sjp_model_placement PUBLIC sjp_model_settings)

# The scoring loops are written for the vectoriser, which -O2 leaves all but off.
file(GLOB scoring score/*.cpp candidates.cpp select_node.cpp)
set_source_files_properties(${scoring} PROPERTIES
  COMPILE_OPTIONS "-ftree-vectorize;-fno-trapping-math;-fopenmp-simd")
