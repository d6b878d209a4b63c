add_executable(formula_driver driver.cc)
target_compile_options(formula_driver PRIVATE -O0)
target_link_libraries(formula_driver PRIVATE rowferry_engine)
