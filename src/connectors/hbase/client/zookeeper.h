#pragma once

#include <string>

#include "connectors/hbase/rpc/socket.h"

namespace rowferry::hbase {

/// The protocol buffer that HBase keeps in a node, read in a session of its own.
Result<std::string> ReadZnode(const Address& server, const std::string& path, int64_t timeout_ms,
                              const Context& context);

}  // namespace rowferry::hbase
