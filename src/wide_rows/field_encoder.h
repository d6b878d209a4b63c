#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <string_view>

#include "wide_rows/codec.h"

namespace rowferry::wide {

/// For a cell of an export that holds Base64, and that someone has typed a value into.
inline constexpr std::string_view kBase64Remedy =
    "spell it in Base64; to edit such a column as numbers, export it again with --type NAME=TYPE "
    "and --binary NAME";

/// Turns the values of one column of a source into the bytes of keys or cells.
struct FieldEncoder {
  Encoding encoding = Encoding::kText;
  /// Whether the source inferred the type from the values, as in a sheet or a text file.
  bool has_found_type = false;
  bool is_key = false;
  bool is_from_export = false;
  /// The type that the column had when it was exported, to which its values are converted back. It
  /// may be null.
  std::shared_ptr<arrow::DataType> exported_type;
  const TimeZone* zone = nullptr;

  /// Gives the values their exported type, if there is one.
  [[nodiscard]] Result<ConvertedColumn> Retype(const std::shared_ptr<arrow::Array>& values) const;
  /// Converts the values to binary. It does not take the map of a whole family.
  [[nodiscard]] Result<ConvertedColumn> Encode(const std::shared_ptr<arrow::Array>& values) const;

  /// Returns what a stored value becomes if it is exported and loaded back unedited. The form
  /// serves only for comparing: 10.50 and 10.5 are equal in a column of floats.
  [[nodiscard]] std::string Comparable(std::string_view bytes) const;
  /// Returns whether `sent` is what `stored` becomes if it is exported and loaded back unedited.
  [[nodiscard]] bool IsUnedited(std::string_view stored, std::string_view sent) const;
  /// Returns whether the bytes are exactly the same after an export and a load.
  [[nodiscard]] bool Survives(std::string_view bytes) const;
};

}  // namespace rowferry::wide
