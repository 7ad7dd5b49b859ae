sjp_library(sjp_model_placement PUBLIC sjp_model_room)

# The scoring loops are written for the vectoriser, which -O2 leaves all but off.
target_compile_options(sjp_model_placement PRIVATE -ftree-vectorize -fno-trapping-math -fopenmp-simd)
