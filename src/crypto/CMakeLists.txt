find_package(OpenSSL REQUIRED)
rowferry_module(LIBRARIES $<LINK_ONLY:OpenSSL::Crypto>)
