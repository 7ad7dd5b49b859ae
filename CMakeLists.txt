cmake_minimum_required(VERSION 3.25)
project(sjp VERSION 0.1.0 DESCRIPTION "A job packer and policy lab for Slurm" LANGUAGES CXX)

option(SJP_TESTS "Build the tests" ON)
option(SJP_WERROR "Treat compiler warnings as errors" OFF)
option(SJP_BY_FOLDER "Compile each folder as one file, which takes less than half the CPU time" ON)
set(SJP_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/toolchain.cmake)
include(cmake/targets.cmake)
include(cmake/install.cmake)
include(cmake/embed.cmake)

find_package(Boost 1.81 REQUIRED CONFIG)

add_subdirectory(model)
sjp_add_subfolders(conf io/* actors sim apps/* packaging)

if(SJP_TESTS)
  enable_testing()
  sjp_add_subfolders(tests/* tests/io/* tests/apps/*)
endif()
