# The same targets serve libFuzzer (./dev fuzz) and a seeded test that any compiler can build.
sjp_library(sjp_fuzz_targets EXCEPT entry.cpp mutation_test.cpp
            PRIVATE sjp_conf sjp_traces sjp_control sjp_table_file sjp_test_support)
target_compile_options(sjp_fuzz_targets PRIVATE -O0)

sjp_test(mutation_test SOURCES mutation_test.cpp LINK sjp_fuzz_targets)

add_library(sjp_fuzz_entry OBJECT entry.cpp)
target_link_libraries(sjp_fuzz_entry PUBLIC sjp_fuzz_targets)

if(SJP_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE sjp_fuzz_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
