#pragma once

#include <string>
#include <string_view>

#include "connectors/hbase/rpc/protobuf.h"
#include "core/error.h"

namespace rowferry::hbase {

struct TableName {
  std::string space = "default";
  std::string name;

  /// Fails on a character that HBase does not allow.
  static Result<TableName> Make(std::string_view space, std::string_view name);

  /// As in the names of its regions: without the default namespace.
  [[nodiscard]] std::string ToString() const;
  [[nodiscard]] MessageWriter ToMessage() const;
};

/// hbase://[QUORUM][/ZNODE]/[NAMESPACE:]TABLE, or hbase+rpc://[SERVERS]/[NAMESPACE:]TABLE.
struct TableUrl {
  std::string text;
  bool rpc_registry = false;
  std::string servers;  ///< Separated by commas. Empty to take them from the configuration.
  std::string znode_parent;
  TableName table;

  static Result<TableUrl> Parse(const std::string& url);
};

}  // namespace rowferry::hbase
