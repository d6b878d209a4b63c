# The loader looks each symbol up in one library after another, in the order in which the program
# names them, and Arrow brings some 140. With those first that define the most, a start takes an
# eighth less time. `LD_DEBUG=bindings rowferry --version` gives the counts.
set(first_libraries -lpthread -lstdc++ -lc)
foreach(name arrow aws-cpp-sdk-core protobuf orc crypto aws-c-common aws-cpp-sdk-s3
             google_cloud_cpp_storage google_cloud_cpp_common arrow_compute parquet aws-crt-cpp
             opentelemetry_proto thrift xml2 icuuc xmlsec1 google_cloud_cpp_rest_internal)
  find_library(library_${name} ${name} PATHS ${CMAKE_PREFIX_PATH}/lib NO_DEFAULT_PATH
               NO_CMAKE_FIND_ROOT_PATH)
  if(library_${name})
    list(APPEND first_libraries ${library_${name}})
  endif()
endforeach()
list(JOIN first_libraries "," first_libraries)
if(CMAKE_BUILD_TYPE STREQUAL Release) # A sanitizer must come before the C library.
  target_link_options(rowferry_engine INTERFACE
                      "LINKER:--push-state,--no-as-needed,${first_libraries},--pop-state")
endif()
