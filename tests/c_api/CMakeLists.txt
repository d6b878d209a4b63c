# In C, and linked to nothing but the shared library, as a user's program would be.
add_executable(c_api_test c_api_test.c)
set_target_properties(c_api_test PROPERTIES C_STANDARD 99)
target_compile_options(c_api_test PRIVATE -Wpedantic -Werror)
target_link_libraries(c_api_test PRIVATE rowferry_library)
add_test(NAME c_api_test COMMAND c_api_test ${CMAKE_CURRENT_BINARY_DIR}/table.csv)
