find_package(CURL REQUIRED GLOBAL)
rowferry_module(LIBRARIES $<COMPILE_ONLY:CURL::libcurl>)
