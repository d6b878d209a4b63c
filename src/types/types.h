#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"

namespace rowferry {

/// Reads a type's name as --type takes it, in any letter case and with the usual synonyms. `date`
/// is date32; `time`, `timestamp` and `duration` are in microseconds unless a unit is given.
Result<std::shared_ptr<arrow::DataType>> ParseType(std::string_view name);

/// Returns the name that ParseType reads back.
std::string TypeName(const arrow::DataType& type);

/// Returns the type of a column's values without any encoding or extension: string for a dictionary
/// of strings, and for a UUID. ConvertColumn can give the values that type, and ValueFormatter
/// formats them as that type.
std::shared_ptr<arrow::DataType> ValueTypeOf(const std::shared_ptr<arrow::DataType>& type);

bool IsText(arrow::Type::type id);
bool IsBytes(arrow::Type::type id);
/// Whether text becomes this type by options such as --locale and --date-order.
bool IsSpelled(const arrow::DataType& type);

}  // namespace rowferry
