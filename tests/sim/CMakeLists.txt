sjp_add_subfolders(tests/sim/*)
