#pragma once

#include <string>

#include "connectors/elasticsearch/read/field.h"
#include "core/context.h"
#include "core/scan_request.h"

// `sort` is the JSON array of a search.

namespace rowferry::elasticsearch {

/// Takes a column by its new name or in another letter case, and text by its field of keywords.
std::string WithSortableFields(const std::string& sort, const Field& mapped,
                               const ScanRequest& request);

/// Warns where the server's order is not that of the values as they are read.
void WarnOfOtherOrder(const std::string& sort, const Field& shape, const ScanRequest& request,
                      Context& context);

}  // namespace rowferry::elasticsearch
