sjp_library(sjp_model_util)
# Only the headers: fmt_library.cpp stands in for libfmt.
target_include_directories(sjp_model_util SYSTEM PUBLIC
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
# g++ sees an unset value in date::parse, falsely, when this is compiled with the others.
set_source_files_properties(time_format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
