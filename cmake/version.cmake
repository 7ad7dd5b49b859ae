# Names the build, as in 0.3.0+1a2b3c4d5e6f: the release, and a hash of the compiler's name and of
# the programs' sources. It needs no git, and an edit changes it whether or not it is committed.
# The target sjp_version keeps the name in the file SJP_VERSION_FILE.

if(CMAKE_SCRIPT_MODE_FILE)
  file(STRINGS ${list} sources ENCODING UTF-8)
  set(hashes ${compiler})
  foreach(source IN LISTS sources)
    file(SHA256 ${source} hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA256 hash ${hashes})
  string(SUBSTRING ${hash} 0 12 hash)
  file(WRITE ${output} ${release}+${hash})
  return()
endif()

function(sjp_name_the_build output)
  foreach(folder actors apps cmake conf io model sim)
    foreach(name *.cpp *.hpp *.lua *.map *.toml *.html *.css *.js *.cmake CMakeLists.txt)
      list(APPEND patterns ${folder}/${name})
    endforeach()
  endforeach()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  # An editor's lock file is a link to nothing.
  list(FILTER sources EXCLUDE REGEX "/\\.[^/]*$")
  list(APPEND sources ${PROJECT_SOURCE_DIR}/CMakeLists.txt)
  list(JOIN sources "\n" lines)
  set(list ${PROJECT_BINARY_DIR}/sources.txt)
  file(GENERATE OUTPUT ${list} CONTENT "${lines}\n")
  add_custom_command(OUTPUT ${output} DEPENDS ${list} ${sources}
    COMMAND ${CMAKE_COMMAND} -Dlist=${list} -Doutput=${output} -Drelease=${PROJECT_VERSION}
            -Dcompiler=${CMAKE_CXX_COMPILER_ID}-${CMAKE_CXX_COMPILER_VERSION}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Naming the build" VERBATIM)
  add_custom_target(sjp_version DEPENDS ${output})
endfunction()

set(SJP_VERSION_FILE ${PROJECT_BINARY_DIR}/version.txt)
sjp_name_the_build(${SJP_VERSION_FILE})
