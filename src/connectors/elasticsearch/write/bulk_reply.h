#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "connectors/elasticsearch/client/exchange.h"

namespace rowferry::elasticsearch {

/// The query of a bulk request that keeps its reply to what ParseBulkReply reads.
inline constexpr std::string_view kBulkFilter =
    "filter_path=items.*.status,items.*.error,items.*.failure_store";

struct ItemReply {
  int status = 0;
  std::string error;  ///< As JSON. Empty for a success.
};

/// Fails unless the reply answers for exactly `count` items.
Result<std::vector<ItemReply>> ParseBulkReply(const Reply& reply, size_t count);

/// Whether `text` is one JSON value, whatever the size of its numbers.
bool IsValidJson(std::string_view text);

}  // namespace rowferry::elasticsearch
