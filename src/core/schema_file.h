#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>

#include "core/error.h"

namespace rowferry {

/// Reads the names and types under "columns" in what `rowferry inspect --json` printed.
Result<std::shared_ptr<arrow::Schema>> ReadSchemaFile(const std::string& path);

}  // namespace rowferry
