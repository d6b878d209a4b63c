find_package(CURL REQUIRED)
rowferry_module(LIBRARIES $<LINK_ONLY:CURL::libcurl>)
