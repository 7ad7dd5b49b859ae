#pragma once

// Compiles a function twice, and picks the AVX2 copy at load time where the processor has it.
// The sanitizers are not yet running when that choice is made.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define SJP_VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define SJP_VECTORISED
#endif
