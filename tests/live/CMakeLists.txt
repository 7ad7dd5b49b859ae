add_subdirectory(support)

# sjp_live_test(name [LINK targets...] [SOURCES files...] [NEEDS programs...])
# A test that may start a live::Cluster. NEEDS names the targets that it runs, such as sjpd.
function(sjp_live_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;SOURCES;NEEDS")
  sjp_test(${name} LINK sjp_live ${arg_LINK} SOURCES ${arg_SOURCES})
  set_tests_properties(${name} PROPERTIES LABELS live)
  if(arg_NEEDS)
    add_dependencies(${name} ${arg_NEEDS})
  endif()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX /support/CMakeLists.txt$)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
