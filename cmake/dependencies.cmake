# Libraries that several modules share. A module finds its own in its own folder.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(simdutf REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET GLOBAL libisal)

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_package(Parquet REQUIRED) # With Arrow.

add_library(rowferry_libraries INTERFACE)
target_link_libraries(
  rowferry_libraries
  INTERFACE Arrow::arrow_shared ArrowCompute::arrow_compute_shared fmt::fmt FastFloat::fast_float
            nlohmann_json::nlohmann_json pugixml::pugixml simdjson::simdjson simdutf::simdutf
            PkgConfig::isal Threads::Threads)
