find_library(CAF_CORE caf_core REQUIRED)
find_package(Threads REQUIRED)

sjp_library(sjp_actors PUBLIC sjp_model PRIVATE ${CAF_CORE} Threads::Threads)
