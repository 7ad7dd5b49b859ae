set(SLURM_ROOT "$ENV{SLURM_ROOT}" CACHE PATH "The prefix of the Slurm to build for, if not the system's")
if(SLURM_ROOT)
  set(only_there PATHS ${SLURM_ROOT} NO_DEFAULT_PATH)
endif()
find_path(slurm_headers slurm/slurm.h PATH_SUFFIXES include ${only_there} NO_CACHE)
find_library(slurm_library slurm PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE}
             ${only_there} NO_CACHE)
if(NOT slurm_headers OR NOT slurm_library)
  message(FATAL_ERROR "Found no slurm.h and libslurm: install libslurm-dev, or set SLURM_ROOT to Slurm's prefix")
endif()

add_library(libslurm INTERFACE)
target_include_directories(libslurm SYSTEM INTERFACE ${slurm_headers})
target_link_libraries(libslurm INTERFACE ${slurm_library})

# A package's files bear the date of its making, so the headers of a newer Slurm can be older than
# our objects. The copy bears the date on which the release changed.
set(release ${CMAKE_CURRENT_BINARY_DIR}/slurm_version.h)
# Linters read it before anything is built.
file(COPY_FILE ${slurm_headers}/slurm/slurm_version.h ${release} ONLY_IF_DIFFERENT)
add_custom_target(slurm_release BYPRODUCTS ${release} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${slurm_headers}/slurm/slurm_version.h ${release})
add_dependencies(libslurm slurm_release)
target_compile_options(libslurm INTERFACE "SHELL:-include \"${release}\"")

sjp_library(sjp_slurm PUBLIC sjp_model PRIVATE libslurm sjp_slurm_conf)
set_source_files_properties(library.cpp PROPERTIES COMPILE_DEFINITIONS
  "SJP_SLURM_ROOT=\"${SLURM_ROOT}\"")
