# One folder is one target.

function(sjp_add_subfolders)
  foreach(pattern IN LISTS ARGN)
    file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern}/CMakeLists.txt)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory(${folder})
    endforeach()
  endforeach()
endfunction()

# Gives a target an include path on which only the present folder can be found, so that including
# a header of a folder that is not linked fails to build.
function(sjp_expose_headers target scope)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(link ${PROJECT_BINARY_DIR}/include/${target}/${folder})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${link} SYMBOLIC)
  target_include_directories(${target} ${scope} ${PROJECT_BINARY_DIR}/include/${target})
endfunction()

# Compiles the files of each folder as one, since most of a file's cost is in the headers that they
# share. A name that is private to a file must therefore be unique in its folder. A file with
# options of its own is compiled alone.
function(sjp_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SJP_BY_FOLDER} UNITY_BUILD_MODE GROUP)
endfunction()

# sjp_library(name [PUBLIC targets...] [PRIVATE targets...] [EXCEPT files...])
# Makes a library of every source file in and below the present folder, but for the subfolders
# that are targets of their own.
function(sjp_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE;EXCEPT")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  file(GLOB lists RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH subfolder)
    list(FILTER sources EXCLUDE REGEX "^${subfolder}/")
  endforeach()
  list(REMOVE_ITEM sources ${arg_EXCEPT} "")
  add_library(${name} STATIC ${sources})
  sjp_compile_by_folder(${name})
  sjp_expose_headers(${name} PUBLIC)
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# sjp_test_program(name [LINK targets...] [SOURCES files...])
# Makes build/tests/bin/<name>, of every source file in the present folder unless some are named.
function(sjp_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK;SOURCES")
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_executable(${name} ${arg_SOURCES})
  sjp_compile_by_folder(${name})
  sjp_expose_headers(${name} PRIVATE)
  target_link_libraries(${name} PRIVATE sjp_test_main ${arg_LINK})
  # A test's own code is cheap to run and dear to optimise.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

# The same, and has ctest run it. tests/support/skip.hpp says how a case is skipped.
# Where `each_case_alone` is set, each case gets a process of its own.
function(sjp_test name)
  sjp_test_program(${name} ${ARGN})
  if(each_case_alone)
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/each-case $<TARGET_FILE:${name}>)
  else()
    add_test(NAME ${name} COMMAND ${name} --log_level=message)
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

# sjp_python_test(name script [arguments...])
# The script may import the modules of tests/support, such as `browser`. It ends with `suite.main()`.
function(sjp_python_test name script)
  add_test(NAME ${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)
endfunction()
