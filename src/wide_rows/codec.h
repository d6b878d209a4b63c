#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>

#include "core/values/convert.h"

/// HBase stores no types, so a value is either spelled as text or laid out as Java's Bytes class
/// does it. Strings and binary values are their own bytes in both encodings.
namespace rowferry::wide {

enum class Encoding : uint8_t { kText, kJavaBytes };

/// Fails if `encoding` has no form for `type`.
Status CheckEncodable(const arrow::DataType& type, Encoding encoding);

/// From any type to binary.
Result<ConvertedColumn> EncodeColumn(const std::shared_ptr<arrow::Array>& values, Encoding encoding,
                                     const TimeZone& zone);

/// From binary to `type`.
Result<ConvertedColumn> DecodeColumn(const std::shared_ptr<arrow::Array>& bytes,
                                     const std::shared_ptr<arrow::DataType>& type,
                                     Encoding encoding, const TimeZone& zone);

}  // namespace rowferry::wide
