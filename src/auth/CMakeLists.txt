pkg_check_modules(kerberos REQUIRED IMPORTED_TARGET GLOBAL krb5 krb5-gssapi)
rowferry_module(LIBRARIES OpenSSL::SSL OpenSSL::Crypto $<COMPILE_ONLY:PkgConfig::kerberos>)
