sjp_library(sjp_model)
