# The engine is one static library. Each folder adds its own sources and libraries to it.
add_library(rowferry_engine STATIC)
target_include_directories(rowferry_engine PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src
                                                  ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rowferry_engine PUBLIC rowferry_libraries)
target_precompile_headers(rowferry_engine REUSE_FROM rowferry_headers)

# The shared library holds the engine and its front ends. Programs and bindings link it.
add_library(rowferry_library SHARED)
set_target_properties(rowferry_library PROPERTIES OUTPUT_NAME rowferry)
target_include_directories(rowferry_library INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(rowferry_library PRIVATE ROWFERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(rowferry_library PRIVATE rowferry_engine)
target_precompile_headers(rowferry_library REUSE_FROM rowferry_headers)
# The sanitizers' symbols come from the program, and their library must be the first.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  target_link_options(rowferry_library PRIVATE LINKER:-z,defs)
  # The loader looks a symbol up in one library after another, so those that define the most go
  # first. `LD_DEBUG=bindings rowferry --version` gives the counts.
  # Parquet exports an OpenSSL of its own. It must follow libcrypto, or TLS would mix the two.
  set(first $<TARGET_FILE:Arrow::arrow_shared> -lstdc++ $<TARGET_FILE:OpenSSL::Crypto>
            $<TARGET_FILE:Parquet::parquet_shared> $<TARGET_FILE:ArrowCompute::arrow_compute_shared>
            -lpthread -lc)
  target_link_options(rowferry_library PRIVATE ${first})
endif()

# Compiles the sources of each folder as one unit. Most of a source's time goes into the headers
# and templates that its neighbours need too. So names in anonymous namespaces must differ
# throughout a folder.
function(rowferry_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_RELOCATABLE ON)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src)
    string(REPLACE / _ group ${folder})
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

# Adds each folder directly under `parent` that has a CMakeLists.txt.
function(rowferry_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# rowferry_module([LIBRARIES target...] [CONNECTORS function...])
# Compiles the current folder, with its subfolders, into the engine. Each of CONNECTORS names a
# `const Connector& Function()` in namespace rowferry, which is thereby registered.
function(rowferry_module)
  cmake_parse_arguments(PARSE_ARGV 0 module "" "" "LIBRARIES;CONNECTORS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  target_sources(rowferry_engine PRIVATE ${sources})
  rowferry_compile_by_folder(rowferry_engine ${sources})
  target_link_libraries(rowferry_engine PUBLIC ${module_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY rowferry_connectors ${module_CONNECTORS})
endfunction()

# rowferry_front_end([LIBRARIES target...] [PROGRAMS name...])
# Compiles the current folder into the shared library. The main function of a program NAME is
# rowferry_main_NAME, which the folder defines.
function(rowferry_front_end)
  cmake_parse_arguments(PARSE_ARGV 0 front "" "" "LIBRARIES;PROGRAMS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  target_sources(rowferry_library PRIVATE ${sources})
  rowferry_compile_by_folder(rowferry_library ${sources})
  target_link_libraries(rowferry_library PRIVATE ${front_LIBRARIES})
  foreach(program IN LISTS front_PROGRAMS)
    add_executable(${program} ${PROJECT_SOURCE_DIR}/src/cli/program.c)
    target_compile_definitions(${program} PRIVATE PROGRAM_MAIN=rowferry_main_${program})
    target_link_libraries(${program} PRIVATE rowferry_library)
    # A sanitizer's run-time library for C++ has to be in the program.
    set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX)
  endforeach()
endfunction()

function(rowferry_write_connector_list)
  get_property(connectors GLOBAL PROPERTY rowferry_connectors)
  foreach(connector IN LISTS connectors)
    string(APPEND declarations "const Connector& ${connector}();\n")
    string(APPEND addresses "&${connector}(), ")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/connector_list.cc.in connector_list.cc @ONLY)
  target_sources(rowferry_engine PRIVATE ${PROJECT_BINARY_DIR}/connector_list.cc)
endfunction()

# rowferry_native_test(name [SHARDS count] [LIBRARIES target...])
# Builds the *_test.cc files of the current folder into one GoogleTest program. With SHARDS, that
# many processes share its tests, which helps where they mostly wait.
function(rowferry_native_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "SHARDS" "LIBRARIES")
  find_package(GTest REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
  add_executable(${name} ${sources})
  rowferry_compile_as_test(${name})
  target_link_libraries(${name} PRIVATE rowferry_engine GTest::gtest_main ${test_LIBRARIES})
  if(NOT test_SHARDS)
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
    return()
  endif()
  math(EXPR last "${test_SHARDS} - 1")
  foreach(shard RANGE ${last})
    add_test(NAME ${name}_${shard} COMMAND ${name} --gtest_brief=1)
    set_property(TEST ${name}_${shard} PROPERTY ENVIRONMENT GTEST_TOTAL_SHARDS=${test_SHARDS}
                                                GTEST_SHARD_INDEX=${shard})
  endforeach()
endfunction()
