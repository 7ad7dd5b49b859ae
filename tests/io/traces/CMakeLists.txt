file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX /size_test.cpp$)
sjp_test(traces_test SOURCES ${sources} LINK sjp_traces)

# By itself, because it measures the peak memory of its process.
sjp_test(trace_size_test SOURCES size_test.cpp LINK sjp_traces)
