sjp_library(sjp_traces PUBLIC sjp_model PRIVATE sjp_conf)
