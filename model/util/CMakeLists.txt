sjp_library(sjp_model_util)
