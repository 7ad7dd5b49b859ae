sjp_library(sjp_host)
