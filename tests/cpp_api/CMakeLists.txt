# In C++20, and without the engine, as a user's program would be. Arrow makes the files to read.
find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
add_executable(cpp_api_test ${sources})
set_target_properties(cpp_api_test PROPERTIES CXX_STANDARD 20)
target_compile_options(cpp_api_test PRIVATE -O0 -Werror)
target_link_libraries(cpp_api_test PRIVATE rowferry_library Parquet::parquet_shared
                                           GTest::gtest_main)
add_test(NAME cpp_api_test COMMAND cpp_api_test --gtest_brief=1)
