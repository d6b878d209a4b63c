find_package(OpenSSL REQUIRED GLOBAL)
rowferry_module(LIBRARIES OpenSSL::Crypto CONNECTORS ElasticsearchConnector)
