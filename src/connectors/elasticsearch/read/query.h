#pragma once

#include <string>

#include "connectors/elasticsearch/client/endpoint.h"

namespace rowferry::elasticsearch {

/// What the user asks of the server, as JSON.
struct UserQuery {
  /// From the URL, --query, --query-file or es.query, and --sort.
  static Result<UserQuery> Make(const Endpoint& endpoint);

  std::string query;
  std::string sort;  ///< An array, perhaps empty.
};

}  // namespace rowferry::elasticsearch
