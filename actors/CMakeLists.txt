add_subdirectory(runtime)
add_subdirectory(updater)

find_library(CAF_CORE caf_core REQUIRED)
find_package(Threads REQUIRED)
sjp_library(sjp_actors PUBLIC sjp_actors_runtime
  PRIVATE sjp_actors_updater ${CAF_CORE} Threads::Threads)
