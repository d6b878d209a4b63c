rowferry_module(LIBRARIES $<LINK_ONLY:OpenSSL::Crypto>)
