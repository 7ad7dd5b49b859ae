sjp_library(sjp_live PUBLIC sjp_test_support)
