find_package(CURL REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL)
rowferry_module(LIBRARIES CURL::libcurl OpenSSL::Crypto CONNECTORS ElasticsearchConnector)
