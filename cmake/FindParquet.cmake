# Arrow and Parquet come from pyarrow's wheel, which has no files for CMake.
file(GLOB pyarrow ${CMAKE_PREFIX_PATH}/lib/python3.??/site-packages/pyarrow)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Parquet REQUIRED_VARS pyarrow)

foreach(target Arrow::arrow_shared ArrowCompute::arrow_compute_shared Parquet::parquet_shared)
  string(REGEX REPLACE ".*::(.*)_shared" "\\1" name ${target})
  file(GLOB library ${pyarrow}/lib${name}.so.????)
  add_library(${target} SHARED IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${library}
                                             INTERFACE_INCLUDE_DIRECTORIES ${pyarrow}/include)
endforeach()
target_link_libraries(Parquet::parquet_shared INTERFACE Arrow::arrow_shared)
