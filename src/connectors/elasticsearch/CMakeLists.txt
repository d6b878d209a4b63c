rowferry_module(LIBRARIES OpenSSL::Crypto CONNECTORS ElasticsearchConnector)
