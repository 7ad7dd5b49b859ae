add_subdirectory(runtime)
add_subdirectory(updater)

sjp_library(sjp_actors PUBLIC sjp_actors_runtime
  PRIVATE sjp_actors_updater ${CAF_CORE} Threads::Threads)
