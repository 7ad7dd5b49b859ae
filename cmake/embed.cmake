# sjp_embed(target name file)
# Compiles a text file into the target, as `std::string_view sjp::<name>()`.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${input} text)
  file(WRITE ${output} "#include <string_view>
namespace sjp {
std::string_view ${name}() { return R\"sjp_embedded(${text})sjp_embedded\"; }
}
")
  return()
endif()

function(sjp_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_custom_command(OUTPUT ${source} DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -Dname=${name} -Dinput=${file} -Doutput=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${name}" VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()
