#pragma once

#include <string>
#include <vector>

#include "connectors/elasticsearch/read/search.h"
#include "core/options.h"

namespace rowferry::elasticsearch {

inline constexpr Option kCheckpointField{
    .name = "checkpoint-field",
    .value_name = "FIELD",
    .help = "With --checkpoint, go through the index by ranges of this field of numbers or dates."};

/// Queries that divide the matches of `search` into about `count` even parts by a field. Each
/// document is in exactly one, even if it has no value there or several.
Result<std::vector<std::string>> DivideByRanges(Client& client, const Search& search,
                                                const std::string& field, int64_t count);

}  // namespace rowferry::elasticsearch
