#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>

namespace rowferry::wide {

/// The ways in which wide rows travel in record batches.
enum class Shape : uint8_t {
  kTable,  ///< A key column, and a column for each FAMILY:QUALIFIER.
  kCells,  ///< A row for each cell: key, family, qualifier, timestamp, value.
  /// A key column, and all cells of the row packed in a second one. A source chooses it only when
  /// the destination holds wide rows too, which spares both from finding the columns.
  kPacked,
};

std::shared_ptr<arrow::Schema> CellSchema(bool with_timestamps);

/// `sorted` promises that keys ascend.
std::shared_ptr<arrow::Schema> PackedSchema(bool sorted);
bool IsPacked(const arrow::Schema& schema);
bool IsPackedAndSorted(const arrow::Schema& schema);

}  // namespace rowferry::wide
