#pragma once

#include <memory>
#include <string>

#include "connectors/elasticsearch/client/client.h"
#include "connectors/elasticsearch/json.h"

namespace rowferry::elasticsearch {

/// The settings of one index, in flat form, less those that the server sets itself and those that
/// tie it to its cluster or to its stage in life.
Json PortableSettings(const Json& flat_settings);

/// The entries of GET _settings, by index. Empty if the user may not see them.
Result<Json> FetchSettings(Client& client, const std::string& index_path);

}  // namespace rowferry::elasticsearch
