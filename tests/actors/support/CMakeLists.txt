sjp_library(sjp_world PUBLIC sjp_actors sjp_sim sjp_conf sjp_test_support)
