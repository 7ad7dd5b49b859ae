add_subdirectory(support)
sjp_test(actors_test LINK sjp_world)
