#pragma once

#include "connectors/elasticsearch/json.h"
#include "connectors/elasticsearch/read/field.h"

namespace rowferry::elasticsearch {

/// Merges the reply to GET _mapping, which has an entry for each index, into one tree.
Field MergeMappings(const Json& indices);

}  // namespace rowferry::elasticsearch
