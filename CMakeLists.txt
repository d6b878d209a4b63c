cmake_minimum_required(VERSION 3.28)
project(rowferry VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${CMAKE_PREFIX_PATH}/lib)

option(ROWFERRY_TESTS "Build the native tests" ON)
option(ROWFERRY_FUZZ "Link the fuzz targets with libFuzzer" OFF)

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# Results must not depend on the processor: some fuse a multiplication with an addition, and some
# take char to be unsigned.
add_compile_options(-ffp-contract=off -fsigned-char)
# Programs get this too, because a precompiled header fits only code that is compiled alike.
add_compile_options(-fPIC)
# DT_RPATH, unlike DT_RUNPATH, also serves the libraries' own needs and goes before LD_LIBRARY_PATH.
add_link_options(LINKER:--as-needed,--disable-new-dtags)

include(cmake/dependencies.cmake)
include(cmake/precompiled.cmake)
include(cmake/modules.cmake)

rowferry_add_subdirectories(src)
rowferry_write_connector_list()

add_subdirectory(bench)
add_subdirectory(python)
add_subdirectory(jvm/native)
if(ROWFERRY_TESTS)
  enable_testing()
  rowferry_add_subdirectories(tests)
endif()
