find_package(hwy REQUIRED GLOBAL)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
rowferry_module(LIBRARIES hwy::hwy PkgConfig::zip)
