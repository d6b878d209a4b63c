#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>

#include "core/error.h"

// Arrow's extension types say what stored bytes or numbers mean. Parquet and Arrow keep both, and
// every other destination gets the meaning, as ValueFormatter formats it.

namespace rowferry {

class ValueFormatter;

enum class Extension : uint8_t {
  kNone,  ///< No extension, or one that is not known here and so stands for its storage.
  kBool8,
  kUuid,
  kJson,
  kBson,
  kVariant,
  kGeometry,        ///< Well-known binary. Its parameters are GeoArrow's: "crs" and "edges".
  kPandasPeriod,    ///< Its parameter is "freq".
  kPandasInterval,  ///< Its parameter is "closed".
};

Extension ExtensionOf(const arrow::DataType& type);

/// Returns the type in which the values of an extension are stored, and any other type as it is.
const arrow::DataType& StorageOf(const arrow::DataType& type);

/// Whether the values of `type` are formatted as JSON of any shape.
bool HoldsJson(const arrow::DataType& type);

/// `parameters` is a JSON object, or empty. Returns `storage` itself if it cannot hold `extension`.
/// The type is not registered with Arrow, whose registry a host program may share and fill.
std::shared_ptr<arrow::DataType> MakeExtension(Extension extension,
                                               const std::shared_ptr<arrow::DataType>& storage,
                                               std::string parameters = "");

/// Arrow reads an extension that is not registered as its storage, and leaves its name in the
/// field's metadata. This restores those that are known here, at any depth.
std::shared_ptr<arrow::Field> WithExtensions(const std::shared_ptr<arrow::Field>& field);
std::shared_ptr<arrow::Schema> WithExtensions(const std::shared_ptr<arrow::Schema>& schema);

/// ValueFormatter::Make calls this for extension types. A value that is not what its type claims is
/// formatted as it is stored.
Result<std::unique_ptr<ValueFormatter>> MakeExtensionFormatter(const arrow::Array& array);

}  // namespace rowferry
