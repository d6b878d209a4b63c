#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"

namespace rowferry {

/// Reads a type as --type spells it, in any letter case and with the usual synonyms. `date` is
/// date32; `time`, `timestamp` and `duration` are in microseconds unless a unit is given.
Result<std::shared_ptr<arrow::DataType>> ParseType(std::string_view name);

/// The spelling that ParseType reads back.
std::string TypeName(const arrow::DataType& type);

bool IsText(arrow::Type::type id);
bool IsBytes(arrow::Type::type id);

}  // namespace rowferry
