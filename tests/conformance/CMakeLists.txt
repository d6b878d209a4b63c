add_executable(split_driver split_driver.cc)
target_compile_options(split_driver PRIVATE -O0)
target_link_libraries(split_driver PRIVATE rowferry_console)
