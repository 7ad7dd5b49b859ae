# A folder to a group of benchmarks. None is built by default, or run as a test.
sjp_add_subfolders(tests/bench/*)
