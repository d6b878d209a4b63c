pkg_check_modules(bench_libzip REQUIRED IMPORTED_TARGET libzip)

add_executable(inflate_alone native/inflate_alone.cc)
target_link_libraries(inflate_alone PRIVATE PkgConfig::isal PkgConfig::bench_libzip)
