#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <span>

#include "connectors/arrow/lazy_body.h"

namespace rowferry {

/// Decompresses the buffers of `columns`, which lie in the compressed `body`, and points the
/// columns to the body that it returns. What does not fit in memory waits in temporary files.
Result<std::shared_ptr<LazyBody>> ExpandBody(const LazyBody& body,
                                             std::span<std::shared_ptr<arrow::ArrayData>> columns,
                                             Context& context);

}  // namespace rowferry
