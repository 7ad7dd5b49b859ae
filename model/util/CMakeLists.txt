find_package(fmt 9 REQUIRED GLOBAL)

sjp_library(sjp_model_util)
# Only the headers: fmt_library.cpp stands in for libfmt.
target_include_directories(sjp_model_util SYSTEM PUBLIC
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
