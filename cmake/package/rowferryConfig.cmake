# rowferry::rowferry is the C++ API, and rowferry::c the C ABI alone.
if(TARGET rowferry::rowferry)
  return()
endif()
include(CMakeFindDependencyMacro)
find_dependency(Threads)

get_filename_component(_rowferry_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(rowferry::c SHARED IMPORTED)
set_target_properties(
  rowferry::c
  PROPERTIES IMPORTED_LOCATION "${_rowferry_prefix}/lib/librowferry.so"
             IMPORTED_SONAME librowferry.so
             INTERFACE_INCLUDE_DIRECTORIES "${_rowferry_prefix}/include")
unset(_rowferry_prefix)

add_library(rowferry::rowferry INTERFACE IMPORTED)
set_target_properties(
  rowferry::rowferry PROPERTIES INTERFACE_LINK_LIBRARIES "rowferry::c;Threads::Threads"
                                INTERFACE_COMPILE_FEATURES cxx_std_20)
