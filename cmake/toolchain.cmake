# How everything is compiled and linked.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The hook's core is a shared module made of these libraries, and must export nothing of theirs.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()

# Without contraction a score is the same on every processor, and so is a simulation.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 reports an overlap that cannot happen in `"text" + std::string` (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND SJP_BY_FOLDER)
  # g++ takes each file of a folder for a header.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()
if(SJP_WERROR)
  add_compile_options(-Werror)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    # Each later g++ raises these falsely, somewhere else in the standard library.
    add_compile_options(-Wno-error=maybe-uninitialized -Wno-error=free-nonheap-object
                        -Wno-error=array-bounds -Wno-error=stringop-overflow)
  endif()
endif()

if(SJP_SANITIZE)
  # CAF's headers bind references to null pointers.
  add_compile_options(-fsanitize=${SJP_SANITIZE} -fno-sanitize=null -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=${SJP_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD AND NOT SJP_BUNDLE)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(-Wl,--as-needed)
