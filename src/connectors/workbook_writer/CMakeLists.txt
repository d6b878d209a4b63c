find_package(ZLIB REQUIRED GLOBAL)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
rowferry_module(LIBRARIES ZLIB::ZLIB PkgConfig::utf8proc
                CONNECTORS XlsxWriterConnector XlsWriterConnector OdsWriterConnector)
